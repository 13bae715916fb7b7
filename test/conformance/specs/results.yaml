tools:
  test_simple_text:
    description: Return one line of text.
    hints: [read-only]
    handler: ../handlers/results.ts#simpleText

  test_image_content:
    description: Return a picture.
    hints: [read-only]
    handler: ../handlers/results.ts#imageContent

  test_audio_content:
    description: Return a sound.
    hints: [read-only]
    handler: ../handlers/results.ts#audioContent

  test_embedded_resource:
    description: Return a resource inside the result.
    hints: [read-only]
    handler: ../handlers/results.ts#embeddedResource

  test_multiple_content_types:
    description: Return text, a picture and a resource.
    hints: [read-only]
    handler: ../handlers/results.ts#mixedContent

  test_error_handling:
    description: Fail.
    hints: [read-only]
    handler: ../handlers/results.ts#failure

  test_tool_with_logging:
    description: Send three log messages.
    hints: [read-only]
    handler: ../handlers/results.ts#logging

  test_logging_tool:
    description: Send three log messages.
    hints: [read-only]
    handler: ../handlers/results.ts#logging

  test_tool_with_progress:
    description: Report progress three times.
    hints: [read-only]
    handler: ../handlers/results.ts#progress

  test_header_parameter:
    description: Return an argument that HTTP clients also send as a header.
    hints: [read-only]
    handler: ../handlers/results.ts#headerParameter
    input:
      region:
        type: string
        x-mcp-header: Region

  json_schema_2020_12_tool:
    description: Take a contact, described with much of JSON Schema 2020-12.
    hints: [read-only]
    handler: ../handlers/results.ts#contact
    inputSchema:
      $schema: https://json-schema.org/draft/2020-12/schema
      type: object
      additionalProperties: false
      properties:
        name: { type: string }
        email: { type: string }
        phone: { type: string }
        contactMethod: { type: string, enum: [phone, email] }
        address: { $ref: "#/$defs/address" }
      allOf:
        - anyOf: [{ required: [phone] }, { required: [email] }]
      if:
        required: [contactMethod]
        properties:
          contactMethod: { const: phone }
      then: { required: [phone] }
      else: { required: [email] }
      $defs:
        address:
          $anchor: addressDef
          type: object
          properties:
            city: { type: string }
            street: { type: string }
