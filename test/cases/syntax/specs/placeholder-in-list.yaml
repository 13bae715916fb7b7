tools:
  b:
    command: [git, log, --max-count={count}]
