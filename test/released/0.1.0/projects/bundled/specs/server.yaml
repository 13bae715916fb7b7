include:
  - toolwright/files
  - toolwright/chrome
  - toolwright/browser
  - toolwright/comfyui
  - toolwright/desktop
  - toolwright/image
  - toolwright/gateway
  - toolwright/lisp
  - from: ../../contacts
    prefix: work-
    tools: [add-contact]
    config: { file: work.json }
