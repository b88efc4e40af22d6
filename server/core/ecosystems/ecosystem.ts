/** All that is known of one language and its tools. Every member is required, so that the compiler finds an omission. */
export interface Ecosystem {
  /** Tells apart two proposed gates of one name, as in `test:python`. */
  name: string;
}
