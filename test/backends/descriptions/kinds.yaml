openapi: 3.1.0
info: { title: Kinds, version: "1" }
x-ok: &ok { 200: { description: Done. } }
x-deep: &deep { style: deepObject, explode: true }
paths:
  /form:
    get:
      operationId: readForm
      requestBody:
        content:
          application/x-www-form-urlencoded: { schema: { type: object, properties: {}, additionalProperties: false } }
      responses: *ok
    post:
      operationId: saveForm
      requestBody:
        content:
          application/x-www-form-urlencoded:
            encoding: { meta: *deep, items: *deep, address: *deep }
            schema:
              type: object
              properties:
                meta:
                  { anyOf: [{ type: object, additionalProperties: { type: string } }, { type: string, enum: [""] }] }
                items:
                  oneOf:
                    - type: array
                      items:
                        type: object
                        properties: { id: { type: string }, tags: { type: array, items: { type: string } } }
                    - { type: string, enum: [""] }
                address: { allOf: [{ $ref: "#/components/schemas/Address" }] }
                plain: { anyOf: [{ type: object, properties: { b: { type: integer } } }, { type: string }] }
      responses: *ok
    put:
      operationId: saveEither
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            encoding: { card: *deep }
            schema:
              anyOf:
                - type: object
                  required: [card]
                  properties: { card: { type: object, required: [number], properties: { number: { type: string } } } }
                - { type: object, required: [iban], properties: { iban: { type: string } } }
      responses: *ok
  /files:
    post:
      operationId: upload
      requestBody:
        required: true
        content:
          multipart/form-data:
            encoding: { typed: { contentType: "image/png, image/jpeg" } }
            schema:
              type: object
              properties:
                media: &file { type: string, contentMediaType: application/octet-stream }
                format: { type: string, format: binary }
                encoding: { type: string, contentEncoding: binary }
                optional: { anyOf: [*file, { type: "null" }] }
                wrapped: { allOf: [*file] }
                empty: {}
                typed: { type: string }
                several: { anyOf: [{ type: array, items: *file }, { type: "null" }] }
                base64: { type: string, contentMediaType: image/png, contentEncoding: base64 }
                json: { type: string, contentMediaType: application/json }
      responses: *ok
    put:
      operationId: putPicture
      requestBody: { required: true, content: { image/png: { schema: { type: string } } } }
      responses: *ok
  /object:
    patch:
      operationId: patchObject
      requestBody:
        required: true
        content:
          application/json-patch+json: &object { schema: { type: object } }
          application/apply-patch+yaml: *object
          application/merge-patch+json: *object
      responses: *ok
  /list:
    patch:
      operationId: patchList
      requestBody:
        required: true
        content:
          application/merge-patch+json: &list { schema: { type: array, items: { type: object } } }
          application/json-patch+json: *list
      responses: *ok
  /port:
    put:
      operationId: setPort
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                port: { type: string, format: int-or-string }
                target: { type: string, x-kubernetes-int-or-string: true }
      responses: *ok
  /pets:
    post:
      operationId: addPet
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Pet" } } } }
      responses: *ok
  /dogs:
    post:
      operationId: addDog
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Dog" } } } }
      responses: *ok
  /shapes:
    post:
      operationId: addShape
      requestBody: { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Shape" } } } }
      responses: *ok
  /events:
    post:
      operationId: createEvent
      responses:
        201:
          description: Made.
          content:
            application/json:
              schema:
                type: object
                required: [id, note]
                properties:
                  id: { type: string }
                  note: { type: string }
                  at: { type: string, format: date-time }
                  state: { type: string, enum: [open, shut] }
                  size: { type: integer, minimum: 0 }
  /described:
    get:
      operationId: listDescribed
      responses:
        200:
          description: A page.
          headers: { Link: { schema: { type: string } }, X-Rate-Limit: { schema: { type: string } } }
          content: &numbers { application/json: { schema: { type: array, items: { type: integer } } } }
  /silent:
    get:
      operationId: listSilent
      parameters: [{ name: page, in: query, schema: { type: integer } }]
      responses: { 200: { description: A page., content: *numbers } }
  /records:
    post:
      operationId: addRecord
      requestBody:
        { required: true, content: { application/json: { schema: { $ref: "#/components/schemas/Record" } } } }
      responses: *ok
  /reserved:
    get:
      operationId: findReserved
      parameters:
        - { name: kept, in: query, allowReserved: true, schema: { type: string } }
        - { name: usual, in: query, schema: { type: string } }
      responses: *ok
  /archive:
    get: { operationId: download, security: [{ login: [] }], responses: *ok }
  /optional:
    delete:
      operationId: deleteOptional
      requestBody: { content: { application/json: { schema: { $ref: "#/components/schemas/Why" } } } }
      responses: *ok
  /nullable:
    delete:
      operationId: deleteNullable
      requestBody:
        content: { application/json: { schema: { anyOf: [{ $ref: "#/components/schemas/Why" }, { type: "null" }] } } }
      responses: *ok
  /html:
    get:
      operationId: readHtml
      description: |
        <p>Lists <b>bins</b> &amp; boxes. See <a href="https://example.com/g">the guide</a>.</p>
        <ul>
          <li>Set <code>limit</code></li>
          <li>Or not</li>
        </ul>
        Use <name>, `<b>x</b>` and a < b.
      parameters: [{ name: q, in: query, description: One<br/>two, schema: { type: string } }]
      responses: *ok
  /quoted:
    get:
      operationId: findQuoted
      parameters:
        - name: limit
          in: query
          required: "true"
          schema: { type: integer, maximum: "1000", minimum: "0", exclusiveMinimum: "true", multipleOf: "2" }
        - { name: q, in: query, schema: { type: string, maxLength: "5", minLength: few } }
      responses: *ok
  /guarded:
    get:
      operationId: readGuarded
      security: [{ login: [] }]
      parameters:
        - { name: Authorization, in: header, required: true, schema: { type: string } }
        - { name: X-API-Key, in: header, description: From the portal., schema: { type: string } }
        - { name: k, in: query, schema: { type: string } }
        - { name: Idempotency-Key, in: header, schema: { type: string } }
      responses: *ok
components:
  securitySchemes:
    login: { type: apiKey, in: header, name: Authorization, description: Write "token" first. }
    key: { type: apiKey, in: query, name: k }
  schemas:
    Address: { type: object, properties: { city: { type: string } } }
    Why: { type: object, required: [reason], properties: { reason: { type: string }, force: { type: boolean } } }
    Pet:
      type: object
      required: [kind]
      properties: { kind: { type: string }, friend: { $ref: "#/components/schemas/Pet" } }
      discriminator: { propertyName: kind, mapping: { cat: "#/components/schemas/Cat" } }
    Cat: { allOf: [{ $ref: "#/components/schemas/Pet" }, { properties: { lives: { type: integer } } }] }
    Kitten: { allOf: [{ $ref: "#/components/schemas/Cat" }, { properties: { weeks: { type: integer } } }] }
    Dog: { allOf: [{ $ref: "#/components/schemas/Pet" }, { properties: { barks: { type: boolean } } }] }
    Shape:
      type: object
      required: [form]
      properties: { form: { type: string } }
      oneOf: [{ $ref: "#/components/schemas/Circle" }, { $ref: "#/components/schemas/Square" }]
      discriminator: { propertyName: form, mapping: { round: Circle, square: Square } }
    Circle: { allOf: [{ $ref: "#/components/schemas/Shape" }, { properties: { radius: { type: number } } }] }
    Square: { allOf: [{ $ref: "#/components/schemas/Shape" }, { properties: { side: { type: number } } }] }
    Id: { type: integer, readOnly: true }
    Stored:
      type: object
      required: [id, serial, name]
      properties:
        id: { allOf: [{ $ref: "#/components/schemas/Id" }] }
        made: { allOf: [{ type: string }, { readOnly: true }] }
        serial: { type: integer }
        name: { type: string }
    Record:
      allOf:
        - $ref: "#/components/schemas/Stored"
        - properties: { serial: { readOnly: true }, child: { $ref: "#/components/schemas/Record" } }
