tools:
  count_processors:
    description: Count this machine's processors.
    hints: [read-only]
    output:
      count: integer
    command:
      platforms:
        linux: { run: [nproc], match: '(?<count>\d+)' }
        macos: { run: [sysctl, hw.ncpu], match: 'ncpu: (?<count>\d+)' }
