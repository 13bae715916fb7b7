x-task: &task
  hints: [read-only, long-running]

tools:
  greet:
    description: Say hello.
    hints: [read-only]
    handler: ../handlers/tasks.ts#greet
    input:
      name: string

  slow_compute:
    <<: *task
    description: Wait, then give the label.
    handler: ../handlers/tasks.ts#slowCompute
    input:
      seconds: number
      label?: string

  failing_job:
    <<: *task
    description: Fail as a tool may.
    handler: ../handlers/tasks.ts#failingJob
    task:
      required: true

  protocol_error_job:
    <<: *task
    description: Give a result that cannot be sent.
    handler: ../handlers/tasks.ts#protocolErrorJob

  confirm_delete:
    <<: *task
    description: Ask one question.
    handler: ../handlers/tasks.ts#confirmDelete
    input:
      filename: string

  multi_input:
    <<: *task
    description: Ask two questions at once.
    handler: ../handlers/tasks.ts#multiInput

  test_tool_with_task:
    <<: *task
    description: Ask for a name, and only then become a task.
    handler: ../handlers/tasks.ts#askThenWork
    task:
      required: true
      start: manual
