/** The sizes that a provider's error names, in tokens. */
export interface NamedLimits {
  outputLimit?: number;
  /** What a request and its reply may have together. */
  window?: number;
  /** What the refused request had without its reply. */
  input?: number;
  /** What it had with all of the output that it asked for. */
  total?: number;
  /** The output that the account's credit still pays for. */
  affordable?: number;
}

/** Each group's name is the limit that it reads. The first match of a name counts. */
const WORDINGS = [
  // Anthropic, also on Bedrock and Vertex.
  /> (?<outputLimit>\d+), which is the maximum allowed number of output tokens/,
  /prompt is too long: (?<input>\d+) tokens > (?<window>\d+)/,
  /exceed context limit: (?<input>\d+) \+ \d+ > (?<window>\d+)/,
  // OpenAI and Azure, and those that copy their words: DeepSeek, OpenRouter, vLLM, xAI.
  /supports at most (?<outputLimit>\d+) (completion|output) tokens/,
  /(?<!\+ \W?)max_\w*tokens\W.{0,60}(<=|less than or equal to|at most) \W?(?<outputLimit>\d+)/,
  /range of max_tokens (is|should be) \[\d+, ?(?<outputLimit>\d+)\]/i,
  /maximum (context|prompt) length is (only )?(?<window>\d+)/,
  /exceed the configured limit of (?<window>\d+) tokens/,
  /max_model_len\D{0,20}(?<window>\d+)/,
  /you requested (about )?(?<total>\d+) tokens/,
  /(messages resulted in|request has|(request|prompt) contains) (?<input>\d+) (input )?tokens/i,
  // Together, and Hugging Face's servers.
  /tokens \+ \W?max_new_tokens\W? must be <= (?<window>\d+)\. Given: (?<input>\d+)/,
  // Bedrock.
  /maximum tokens you requested exceeds the model limit of (?<outputLimit>\d+)/,
  // Gemini.
  /input token count \(?(?<input>\d+)/,
  /exceeds the maximum number of tokens allowed \(?(?<window>\d+)/,
  /model only supports up to (?<window>\d+)/,
  /maxOutputTokens value.{0,80} to (?<outputBelow>\d+) \(exclusive\)/,
  /input_token_count, limit: (?<window>[1-9]\d*)/,
  // Mistral.
  /model with (?<window>\d+) maximum context length/,
  // llama.cpp.
  /"n_ctx": ?(?<window>\d+)/,
  /available context size \((?<window>\d+) tokens\)/,
  /(request \(|"n_prompt_tokens": ?)(?<input>\d+)/,
  // One request that is larger than a whole minute's tokens, at OpenAI and Groq.
  /Request too large.{0,300}output tokens per min.{0,20}: Limit (?<outputLimit>\d+)/,
  /Request too large.{0,300}(?<!output )tokens per min.{0,20}: Limit:? (?<window>\d+), Requested:? (?<total>\d+)/,
  // OpenRouter.
  /can only afford (?<affordable>\d+)/,
];

export function readLimits(text: string): NamedLimits {
  const plain = text.replace(/(?<=\d),(?=\d{3}\b)/g, "");
  const found = WORDINGS.flatMap((wording) => Object.entries(wording.exec(plain)?.groups ?? {}));
  const { outputBelow, ...limits } = Object.fromEntries(found.reverse().map(([name, size]) => [name, Number(size)]));
  return outputBelow ? { ...limits, outputLimit: outputBelow - 1 } : limits;
}
