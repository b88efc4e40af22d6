/** Who did something, as the log records it. */
export interface Actor {
  /** An account's id, or `local` for the command line on the instance's own machine. */
  id: string;
  name: string;
}

export interface Remark {
  by: Actor;
  text: string;
  at: number;
}
