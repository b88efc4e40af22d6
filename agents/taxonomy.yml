# How mistakes are classified. A mistake first takes the category that lists one of its signs: the rule that raised a
# finding, else the finding's source or the cause of a failed attempt. The scribe then corrects that by the meanings.
fallback: execution
categories:
  spec:
    meaning: The brief or the criteria were vague, wrong or incomplete.
    signs: [person]
  contract:
    meaning: The work broke its contract's terms, such as its claims, a protected file or a test that had to stay.
    signs: [contract, outside-claims, protected-file, lost-test]
  execution:
    meaning: The contract was clear, and the code was wrong or its tests were missing.
    signs: [gate, checks, review]
  integration:
    meaning: Parts that passed alone failed together.
    signs: [train, last-review]
  economy:
    meaning: Effort was wasted, on an oversized change, needless work or an attempt that changed nothing.
    signs: [diff-size, no-change]
  judgement:
    meaning: A poor call, such as weakening a check, taking a needless risk or claiming what had not been seen.
    signs: [runner-changed]
  coordination:
    meaning: Issues got in each other's way, through overlapping claims or a missing dependency.
    signs: [conflict, conflict-markers]
  memory:
    meaning: Something already known was ignored, from a lesson, a governance document or earlier feedback.
