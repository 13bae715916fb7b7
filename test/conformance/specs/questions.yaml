tools:
  test_sampling:
    description: Put a prompt to the client's model.
    hints: [read-only]
    handler: ../handlers/questions.ts#sampling
    input:
      prompt: string

  test_elicitation:
    description: Ask for a user name and an address.
    hints: [read-only]
    handler: ../handlers/questions.ts#elicitation
    input:
      message: string

  test_elicitation_sep1034_defaults:
    description: Ask with a default in each kind of field.
    hints: [read-only]
    handler: ../handlers/questions.ts#withDefaults

  test_elicitation_sep1330_enums:
    description: Ask with each kind of choice.
    hints: [read-only]
    handler: ../handlers/questions.ts#withChoices

  test_missing_capability:
    description: Need the client's model.
    hints: [read-only]
    handler: ../handlers/questions.ts#askModel

  test_streaming_elicitation:
    description: Ask for a name.
    hints: [read-only]
    handler: ../handlers/questions.ts#askName

  test_input_required_result_elicitation:
    description: Ask for a name.
    hints: [read-only]
    handler: ../handlers/questions.ts#askName

  test_input_required_result_tampered_state:
    description: Ask for a name.
    hints: [read-only]
    handler: ../handlers/questions.ts#askName

  test_input_required_result_sampling:
    description: Ask the client's model.
    hints: [read-only]
    handler: ../handlers/questions.ts#askModel

  test_input_required_result_capabilities:
    description: Ask the client's model, and nothing else.
    hints: [read-only]
    handler: ../handlers/questions.ts#askModel

  test_input_required_result_list_roots:
    description: List the client's roots.
    hints: [read-only]
    handler: ../handlers/questions.ts#listRoots

  test_input_required_result_request_state:
    description: Ask for a yes or no.
    hints: [read-only]
    handler: ../handlers/questions.ts#askYesOrNo

  test_input_required_result_multiple_inputs:
    description: Ask three things at once.
    hints: [read-only]
    handler: ../handlers/questions.ts#askTogether

  test_input_required_result_multi_round:
    description: Ask two things, one after the other.
    hints: [read-only]
    handler: ../handlers/questions.ts#askInTurn
