// The files of a new project. They are strings because a built server has no source files beside it.
import Handlebars from "handlebars";
import type { ScaffoldOptions } from "./options.js";

/** Marks a folder that may be overwritten. cl-mcp uses this name, so its scaffolds count too. */
export const MARKER = ".cl-mcp-scaffold";

const SYSTEM = `(defsystem "{{name}}"
  :class :package-inferred-system
  :description "{{description}}"
  :author "{{author}}"
  :license "{{license}}"
  :version "0.1.0"
  :depends-on ("{{name}}/src/main")
  :in-order-to ((test-op (test-op "{{name}}/tests"))))

(defsystem "{{name}}/tests"
  :depends-on ("{{framework}}" "{{name}}/tests/main-test")
  :perform (test-op (operation system)
             {{#if isFiveam}}
             (unless (uiop:symbol-call '#:fiveam '#:run! :{{name}})
             {{else}}
             (unless (uiop:symbol-call '#:rove '#:run
                                       (remove "rove" (system-depends-on system) :test #'equal))
             {{/if}}
               (error "Some tests of {{name}} failed."))))
`;

const SOURCE = `(defpackage #:{{name}}/src/main
  (:nicknames #:{{name}})
  (:use #:cl)
  (:export #:greeting))

(in-package #:{{name}}/src/main)

(defun greeting (whom)
  "A sentence that greets WHOM."
  (format nil "Hello, ~A!" whom))
`;

const TEST = `(defpackage #:{{name}}/tests/main-test
  (:use #:cl #:{{framework}})
  (:import-from #:{{name}}/src/main #:greeting))

(in-package #:{{name}}/tests/main-test)

{{#if isFiveam}}
(def-suite :{{name}})
(in-suite :{{name}})

(test greeting-names-its-subject
  (is (string= "Hello, Lisp!" (greeting "Lisp"))))
{{else}}
(deftest greeting-names-its-subject
  (ok (string= "Hello, Lisp!" (greeting "Lisp"))))
{{/if}}
`;

const README = `# {{name}}

{{description}}

With this folder where ASDF can find it:

\`\`\`lisp
(asdf:load-system "{{name}}")
({{name}}:greeting "Lisp")
(asdf:test-system "{{name}}") ; needs {{framework}}
\`\`\`

Author: {{author}}. Licence: {{license}}.
`;

// Agents obey this file, so none of the user's free text goes into it.
const AGENT_NOTES = `# Working on {{name}}

This is a package-inferred ASDF system. Each file defines one package, named after its path, and depends on the
packages that it uses or imports from.

- Code goes in \`src/\`. Load it with \`load-system\`, as the system \`{{name}}\`.
- Tests go in \`tests/\`, and use {{framework}}. Run them with \`run-tests\`, as the system \`{{name}}/tests\`.
- List each new test file in \`{{name}}.asd\`.
{{#if isFiveam}}
- Put each new suite inside the suite \`:{{name}}\`, or \`asdf:test-system\` will miss it.
{{/if}}

The MCP server's prompts \`repl-driven-development\` and \`common-lisp-expert\` cover the tools and the style.
`;

/** Each file's text, by its path in the project. */
export function renderProject(options: ScaffoldOptions): Record<string, string> {
  const templates = {
    [`${options.name}.asd`]: SYSTEM,
    "CLAUDE.md": "@AGENTS.md\n",
    "AGENTS.md": AGENT_NOTES,
    "README.md": README,
    ".gitignore": "*.fasl\n*~\n",
    "src/main.lisp": SOURCE,
    "tests/main-test.lisp": TEST,
    [MARKER]: "While this file is here, project-scaffold may replace this folder when told to overwrite.\n",
  };
  const values = { ...options, isFiveam: options.framework === "fiveam" };
  return Object.fromEntries(
    Object.entries(templates).map(([file, template]) => [
      file,
      Handlebars.compile(template, { noEscape: true, strict: true })(values),
    ]),
  );
}
