# A git server with no TypeScript. Start it with --workspace REPOSITORY.
server:
  name: git
  version: 1.0.0
  instructions: Look at git_status and git_diff before you commit.

schemas:
  Paths:
    type: string[]
    path: read
    description: Files or folders in the repository.

tools:
  git_status:
    description: List the branch, then each changed file with its two status letters.
    hints: [read-only]
    command:
      run: [git, --no-optional-locks, status, --short, --branch]
      parse: lines

  git_log:
    description: List commits, newest first.
    hints: [read-only]
    input:
      count:
        type: integer
        minimum: 1
        default: 20
        description: The most commits to list.
      author?:
        type: string
        description: Part of an author's name or address.
      short?:
        type: boolean
        description: One line for each commit.
      paths?: Paths
    command:
      run: [git, log, "--max-count={count}", [--author, "{author}"], { if: short, then: --oneline }, --, "{paths}"]
      parse: lines

  git_diff:
    description: Show what has changed and is not staged yet.
    hints: [read-only]
    input:
      staged?:
        type: boolean
        description: Show what is staged instead.
      paths?: Paths
    command: [git, diff, --no-ext-diff, { if: staged, then: --cached }, --, "{paths}"]

  git_show:
    description: Show one commit and its changes.
    hints: [read-only]
    input:
      revision:
        type: string
        default: HEAD
        description: A hash, branch or tag.
    command: [git, show, --no-ext-diff, "{revision}", --]

  git_grep:
    description: Find the lines of tracked files that match any of the patterns.
    hints: [read-only]
    input:
      patterns:
        type: string[]
        minItems: 1
        allowDash: true # Each follows -e, so git never reads it as an option.
        description: Regular expressions.
      paths?: Paths
    command:
      run: [git, grep, --line-number, [-e, "{patterns}"], --, "{paths}"]
      parse: lines
      exitCodes: [0, 1] # 1 means that nothing matched.

  git_add:
    description: Stage files for the next commit.
    hints: [additive, idempotent]
    input:
      paths: Paths
    command: [git, add, --verbose, --, "{paths}"]

  git_commit:
    description: Commit what is staged.
    hints: [additive]
    input:
      message:
        type: string
        minLength: 1
        description: A short subject, then a blank line and the reason.
    command:
      run: [git, commit, --file, "-"]
      stdin: "{message}"

  git_restore:
    description: Throw away the changes to files that are not staged.
    hints: [destructive, idempotent]
    input:
      paths:
        type: string[]
        path: write
        minItems: 1
        description: The files to put back.
    command: [git, restore, --, "{paths}"]
