# yaml-language-server: $schema=../spec.schema.json
server:
  name: toolwright
  title: Toolwright's bundled server
  version: 0.1.0
