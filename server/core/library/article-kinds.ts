export const ARTICLE_KINDS = ["context", "onboarding", "reference", "decision"] as const;
