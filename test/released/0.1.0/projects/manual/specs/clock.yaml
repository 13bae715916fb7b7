resources:
  face:
    uri: ui://clock/face
    text: <!doctype html><title>Clock</title>
    app:
      border: true
      csp:
        resourceDomains: [https://cdn.example.com]
tools:
  now:
    description: Tell the time.
    hints: [read-only]
    app: face
