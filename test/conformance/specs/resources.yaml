resources:
  static-text:
    uri: test://static-text
    description: A fixed text.
    text: The same words every time.
  static-binary:
    uri: test://static-binary
    description: A picture.
    mimeType: image/png
    handler: ../handlers/lookups.ts#picture
  template:
    uri: test://template/{id}/data
    description: A record for any id.
    mimeType: application/json
    handler: ../handlers/lookups.ts#record
  watched:
    uri: test://watched-resource
    description: Something to subscribe to.
    text: Nothing has happened yet.

prompts:
  test_simple_prompt:
    description: A prompt with no arguments.
    template: Say something short.
  test_prompt_with_arguments:
    description: A prompt with two arguments.
    input:
      arg1: string
      arg2: string
    template: Compare {{arg1}} with {{arg2}}.
  test_prompt_with_embedded_resource:
    description: A prompt that carries a resource.
    input:
      resourceUri: string
    handler: ../handlers/lookups.ts#withResource
  test_prompt_with_image:
    description: A prompt that carries a picture.
    handler: ../handlers/lookups.ts#withImage
  test_input_required_result_prompt:
    description: A prompt that asks the person first.
    handler: ../handlers/lookups.ts#withQuestion
