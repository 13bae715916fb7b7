# The server that @modelcontextprotocol/conformance is run against. The suite fixes the names.
server:
  name: conformance
  version: 1.0.0
