# yaml-language-server: $schema=../spec.schema.json
include: [toolwright/chromium]

groups:
  image:
    description: Put words on pictures, turn HTML into PNG, and cut out backgrounds, in a Chromium with no network.
    enabled: false
    stateful: true
    setup: ../handlers/image/renderer.ts

schemas:
  ImageWritten:
    fields:
      path:
        type: string
        description: The PNG, from the workspace root.
      width: integer
      height: integer
      bytes: integer
  ImageRendered:
    type: ImageWritten
    fields:
      notLoaded?:
        type: string[]
        description: What the page asked for and did not get, each with the reason.
  ImageCutOut:
    type: ImageWritten
    fields:
      method:
        enum: [flood-fill]
      clearedPixels: integer

x-arguments:
  input: &input
    type: string
    path: read
    description: "The picture: a PNG, JPEG, WebP, GIF, AVIF, BMP or SVG file of the workspace."
  output: &output
    type: string
    path: write
    description: The PNG to write. An existing file is replaced.
  text: &text
    type: string
    minLength: 1
    maxLength: 10000
    description: Plain text, in any script. Line breaks are kept.
  width: &width
    type: number
    minimum: 1
    maximum: 8192
    default: 768
    description: The result's width, in pixels. The picture is scaled and cropped to cover it.
  height: &height
    type: number
    minimum: 1
    maximum: 8192
    default: 1024
    description: The result's height, in pixels.

x-files: &files
  sun.svg: >-
    <svg xmlns="http://www.w3.org/2000/svg" width="60" height="80"><rect width="60" height="80" fill="white"/><rect
    x="20" y="30" width="20" height="20" fill="orange"/></svg>

tools:
  image_speech_bubble:
    group: image
    description: Draw a comic's speech bubble in the top right of a picture, and save the result as a PNG.
    hints: [destructive]
    handler: ../handlers/image/overlays.ts#speechBubble
    input:
      input: *input
      text: *text
      output: *output
      width: *width
      height: *height
      bubbleX:
        type: number
        minimum: 0
        default: 24
        description: Pixels from the right edge to the bubble.
      bubbleY:
        type: number
        minimum: 0
        default: 32
        description: Pixels from the top edge to the bubble.
      fontSize:
        type: number
        minimum: 6
        maximum: 1000
        default: 56
        description: The text's size, in pixels.
      templatePath?:
        type: string
        path: read
        description: >-
          An HTML file to draw in place of the built-in design. It may use {{IMAGE_URL}}, {{CHAR_B64}}, {{TEXT}},
          {{WIDTH}}, {{HEIGHT}}, {{FONT_SIZE}}, {{BUBBLE_X}} and {{BUBBLE_Y}}.
    output: ImageRendered
    examples:
      - files: *files
        input: { input: sun.svg, text: Good morning!, output: hello.png }
        output: { path: hello.png, width: 768, height: 1024 }

  image_caption_bar:
    group: image
    description: Draw a dark bar with a speaker's name and words along the bottom of a picture, and save the result as a PNG.
    hints: [destructive]
    handler: ../handlers/image/overlays.ts#captionBar
    input:
      input: *input
      text: *text
      output: *output
      speaker:
        type: string
        maxLength: 1000
        default: ""
        description: A name to show above the text.
      width: *width
      height: *height
      fontSize:
        type: number
        minimum: 6
        maximum: 1000
        default: 28
        description: The text's size, in pixels.
      templatePath?:
        type: string
        path: read
        description: >-
          An HTML file to draw in place of the built-in design. It may use {{IMAGE_URL}}, {{CHAR_B64}}, {{TEXT}},
          {{WIDTH}}, {{HEIGHT}}, {{FONT_SIZE}} and {{SPEAKER}}.
    output: ImageRendered
    examples:
      - files: *files
        input: { input: sun.svg, speaker: Narrator, text: The sun rose., output: dawn.png, width: 600, height: 400 }
        output: { path: dawn.png, width: 600, height: 400 }

  image_html_to_png:
    group: image
    description: >-
      Draw HTML and CSS as a PNG. Give either html or input. Scripts do not run and nothing comes from the network, but
      relative addresses load the workspace's pictures, styles and fonts.
    hints: [destructive, idempotent]
    handler: ../handlers/image/html-to-png.ts
    input:
      html?:
        type: string
        description: The page's source. Its relative addresses start at the workspace root.
      input?:
        type: string
        path: read
        description: An HTML file of the workspace. Its relative addresses start at its folder.
      output: *output
      width:
        type: number
        minimum: 1
        maximum: 8192
        default: 1280
        description: The page's width, in pixels. What is wider is cut.
      height?:
        type: number
        minimum: 1
        maximum: 8192
        description: The page's height, in pixels. Without it, the picture is as tall as the content.
      transparent:
        type: boolean
        default: false
        description: Leave clear what the page does not paint, in place of white.
    output: ImageRendered
    examples:
      - input: { html: '<body style="margin: 0; height: 90px; background: teal">Open', output: sign.png, width: 160 }
        output: { path: sign.png, width: 160, height: 90 }

  image_remove_background:
    group: image
    description: >-
      Make a picture's plain background transparent, and save the result as a PNG. The background is the commonest colour
      of the border, flooded inwards, so the same colour survives where the subject encloses it. It does not suit a
      photograph with a busy background.
    hints: [destructive]
    handler: ../handlers/image/remove-background.ts
    input:
      input: *input
      output: *output
      threshold:
        type: number
        minimum: 0
        maximum: 255
        default: 235
        description: >-
          How like the background a pixel must be, where 255 is identical. On white, 235 clears pixels whose channels are
          all at least 235. Lower it to clear more.
    output: ImageCutOut
    examples:
      - files: *files
        input: { input: sun.svg, output: cut.png }
        output: { width: 60, height: 80, clearedPixels: 4400 }
