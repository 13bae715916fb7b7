config:
  storeDir:
    type: string
    default: .notes
    env: NOTES_DIR
    flag: store
  apiKey?:
    type: string
    secret: true
    env: NOTES_KEY
