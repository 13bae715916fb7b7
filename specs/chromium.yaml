# yaml-language-server: $schema=../spec.schema.json
# The browser and image groups share this setting. Each includes it, so that either can be included alone.
config:
  chromiumPath?:
    type: string
    env: CHROMIUM_PATH
    flag: chromium
    description: The Chromium or Chrome that the browser and image groups start. Without it, PATH is searched.
