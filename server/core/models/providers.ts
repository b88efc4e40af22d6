export const PROVIDERS = [
  "anthropic",
  "openai",
  "google",
  "bedrock",
  "vertex",
  "azure",
  "mistral",
  "deepseek",
  "openrouter",
  "ollama",
  "llama-cpp",
  "vllm",
  "openai-compatible",
] as const;
export type Provider = (typeof PROVIDERS)[number];

/** A setting of a cloud account, such as its region, or a credential that is not an API key. */
export interface CloudField {
  name: string;
  title: string;
  /** The first that is set gives its value. */
  variables: string[];
  isSecret?: true;
  /** Settings cannot give it, as it could lead the environment's credential to another address. */
  isOnlyInEnv?: true;
  /** One that becomes part of an address has a shape, so that it cannot lead to another host or path. */
  shape?: RegExp;
  example?: string;
}

const GUID = "00000000-0000-0000-0000-000000000000";
const HOST_PART = /^[a-z][a-z\d-]{0,38}[a-z\d]$/;
const PATH_PART = /^[a-z\d][a-z\d.:-]{0,127}$/i;

export interface ProviderRow {
  title: string;
  /** The first that is set gives the key. */
  keyVariables: string[];
  addressVariable: string;
  /** Where it is, unless a person says otherwise. Without one, they must say, or the cloud's fields do. */
  address?: string;
  /** What its API's paths start with. It is added to an address that lacks it. */
  version?: string;
  /** Its own hosts. Behind `openai-compatible`, they get its rules. */
  hosts?: RegExp;
  credential: "key" | "key or identity" | "optional key";
  cloudFields?: CloudField[];
  /** The way to sign in with some of those fields in place of a key. */
  account?: { title: string; fields: string[]; optional?: string[] };
  /** Its id in the price list. */
  priceList?: string;
}

export const PROVIDER_TABLE: Record<Provider, ProviderRow> = {
  anthropic: {
    title: "Anthropic",
    keyVariables: ["ANTHROPIC_API_KEY"],
    addressVariable: "ANTHROPIC_BASE_URL",
    address: "https://api.anthropic.com",
    version: "/v1",
    hosts: /^api\.anthropic\.com$/,
    credential: "key",
    priceList: "anthropic",
  },
  openai: {
    title: "OpenAI",
    keyVariables: ["OPENAI_API_KEY"],
    addressVariable: "OPENAI_BASE_URL",
    address: "https://api.openai.com/v1",
    hosts: /^(\w+\.)?api\.openai\.com$/,
    credential: "key",
    priceList: "openai",
  },
  google: {
    title: "Google Gemini",
    keyVariables: ["GEMINI_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_API_KEY"],
    addressVariable: "GOOGLE_GEMINI_BASE_URL",
    address: "https://generativelanguage.googleapis.com",
    version: "/v1beta",
    hosts: /^generativelanguage\.googleapis\.com$/,
    credential: "key",
    priceList: "google",
  },
  bedrock: {
    title: "Amazon Bedrock",
    keyVariables: ["AWS_BEARER_TOKEN_BEDROCK"],
    addressVariable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    credential: "key or identity",
    cloudFields: [
      {
        name: "region",
        title: "Region",
        variables: ["AWS_REGION", "AWS_DEFAULT_REGION"],
        shape: HOST_PART,
        example: "us-east-1",
      },
      { name: "accessKeyId", title: "Access key ID", variables: ["AWS_ACCESS_KEY_ID"], isSecret: true },
      { name: "secretAccessKey", title: "Secret access key", variables: ["AWS_SECRET_ACCESS_KEY"], isSecret: true },
      { name: "sessionToken", title: "Session token", variables: ["AWS_SESSION_TOKEN"], isSecret: true },
    ],
    account: { title: "access key", fields: ["accessKeyId", "secretAccessKey"], optional: ["sessionToken"] },
    priceList: "aws",
  },
  vertex: {
    title: "Google Vertex AI",
    keyVariables: ["GOOGLE_VERTEX_API_KEY"],
    addressVariable: "GOOGLE_VERTEX_BASE_URL",
    credential: "key or identity",
    cloudFields: [
      {
        name: "project",
        title: "Project",
        variables: ["GOOGLE_VERTEX_PROJECT", "GOOGLE_CLOUD_PROJECT"],
        shape: PATH_PART,
        example: "my-project",
      },
      {
        name: "location",
        title: "Location",
        variables: ["GOOGLE_VERTEX_LOCATION", "GOOGLE_CLOUD_LOCATION"],
        shape: HOST_PART,
        example: "global",
      },
      {
        name: "serviceAccount",
        title: "Service account's key, as JSON",
        variables: ["GOOGLE_VERTEX_SERVICE_ACCOUNT"],
        isSecret: true,
      },
    ],
    account: { title: "service account", fields: ["serviceAccount"] },
    priceList: "google",
  },
  azure: {
    title: "Azure OpenAI",
    keyVariables: ["AZURE_OPENAI_API_KEY", "AZURE_API_KEY"],
    addressVariable: "AZURE_OPENAI_ENDPOINT",
    version: "/openai/v1",
    hosts: /\.(openai|cognitiveservices|services\.ai)\.azure\.com$/,
    credential: "key or identity",
    cloudFields: [
      { name: "tenantId", title: "Tenant ID", variables: ["AZURE_TENANT_ID"], shape: PATH_PART, example: GUID },
      { name: "clientId", title: "Client ID", variables: ["AZURE_CLIENT_ID"], shape: PATH_PART, example: GUID },
      { name: "clientSecret", title: "Client secret", variables: ["AZURE_CLIENT_SECRET"], isSecret: true },
      {
        name: "authorityHost",
        title: "Authority host",
        variables: ["AZURE_AUTHORITY_HOST"],
        isOnlyInEnv: true,
        shape: /^https?:\/\/[\w.:/-]+$/,
        example: "https://login.microsoftonline.com",
      },
    ],
    account: { title: "Entra app", fields: ["tenantId", "clientId", "clientSecret"] },
    priceList: "azure",
  },
  mistral: {
    title: "Mistral",
    keyVariables: ["MISTRAL_API_KEY"],
    addressVariable: "MISTRAL_BASE_URL",
    address: "https://api.mistral.ai",
    version: "/v1",
    hosts: /^(api|codestral)\.mistral\.ai$/,
    credential: "key",
    priceList: "mistral",
  },
  deepseek: {
    title: "DeepSeek",
    keyVariables: ["DEEPSEEK_API_KEY"],
    addressVariable: "DEEPSEEK_BASE_URL",
    address: "https://api.deepseek.com",
    hosts: /^api\.deepseek\.com$/,
    credential: "key",
    priceList: "deepseek",
  },
  openrouter: {
    title: "OpenRouter",
    keyVariables: ["OPENROUTER_API_KEY"],
    addressVariable: "OPENROUTER_BASE_URL",
    address: "https://openrouter.ai/api/v1",
    hosts: /^(\w+\.)?openrouter\.ai$/,
    credential: "key",
    priceList: "openrouter",
  },
  ollama: {
    title: "Ollama",
    keyVariables: ["OLLAMA_API_KEY"],
    addressVariable: "OLLAMA_BASE_URL",
    address: "http://localhost:11434",
    version: "/v1",
    credential: "optional key",
  },
  "llama-cpp": {
    title: "llama.cpp",
    keyVariables: ["LLAMA_CPP_API_KEY"],
    addressVariable: "LLAMA_CPP_BASE_URL",
    address: "http://localhost:8080",
    version: "/v1",
    credential: "optional key",
  },
  vllm: {
    title: "vLLM",
    keyVariables: ["VLLM_API_KEY"],
    addressVariable: "VLLM_BASE_URL",
    address: "http://localhost:8000",
    version: "/v1",
    credential: "optional key",
  },
  "openai-compatible": {
    title: "Another compatible server",
    keyVariables: ["OPENAI_COMPATIBLE_API_KEY"],
    addressVariable: "OPENAI_COMPATIBLE_BASE_URL",
    credential: "optional key",
  },
};

/** The cloud fields that a person can enter in Settings. */
export function settingsFields(provider: Provider): CloudField[] {
  return PROVIDER_TABLE[provider].cloudFields?.filter(({ isOnlyInEnv }) => !isOnlyInEnv) ?? [];
}

/** Every variable that says where a provider is, or how to sign in to it. */
export const PROVIDER_VARIABLES: string[] = Object.values(PROVIDER_TABLE).flatMap(
  ({ keyVariables, addressVariable, cloudFields = [] }) => [
    ...keyVariables,
    addressVariable,
    ...cloudFields.flatMap(({ variables }) => variables),
  ],
);
