import { expect, test } from "vitest";
import { Addresses } from "../../../handlers/lisp/source/addresses.js";
import { sourceOf } from "./project.js";

const source = sourceOf(`(cl:defun plain ())
(defpackage #:shapes)
(defsystem "shapes/tests")
(defstruct (point (:conc-name p-)) x)
(defun (setf plain) (new))
(cffi:defcfun ("get_pid" process-id) :int)
(cffi:defcfun "get_uid" :int)
(defmethod area ((s geo:circle)))
(defmethod area :around ((s circle)))
(defmethod area ((s square) &key unit))
(defmethod kind ((k (eql :a)) other))
#+ecl (defun port ())
#-ecl (defun port ())
#+fast (defun tuned ())
#-fast (defun tuned ())
(eval-when (:execute) (defun twice ()) (let () (defun deep ())))
(defun twice ())
(defun again ())
(defun again ())
(defun again[1] ())
(defun a::shared ())
(defun b::shared ())
(defun |Mixed Case| ())
(deftest "adds two numbers")
(declaim (inline plain))
(start-up)
sb-impl::(defun inside ())
`);
const addresses = new Addresses(source);
const find = (form_type, form_name) => addresses.find({ form_type, form_name });

test.each([
  ["defun", "plain", 1],
  ["CL:DEFUN", " pkg::PLAIN ", 1],
  ["defpackage", "shapes", 2],
  ["defpackage", ":shapes", 2],
  ["defpackage", '"SHAPES"', 2],
  ["asdf:defsystem", "shapes/tests", 3],
  ["defstruct", "point", 4],
  ["defun", "(SETF  plain)", 5],
  ["defcfun", "process-id", 6],
  ["defcfun", "get_pid", 6],
  ["defcfun", "get-uid", 7],
  ["defmethod", "area ((s circle))", 8],
  ["defmethod", "area (circle)", 8],
  ["defmethod", "area :around", 9],
  ["defmethod", "area\n  :around ((x geo::circle))", 9],
  ["defmethod", "area ((s square))", 10],
  ["defmethod", "area[2]", 10],
  ["defmethod", "kind", 11],
  ["defmethod", "kind ((k (eql :a)))", 11],
  ["defun", "#+ecl port", 12],
  ["defun", "port", 13],
  ["defun", "#-fast tuned", 15],
  ["defun", "deep", 16],
  ["defun", "twice[0]", 16],
  ["defun", "twice", 17],
  ["defun", "again[0]", 18],
  ["defun", "again[1]", 20],
  ["defun", "b::shared", 22],
  ["defun", "|Mixed Case|", 23],
  ["deftest", "adds two numbers", 24],
  ["declaim", "(inline plain)", 25],
  ["start-up", "", 26],
  ["defun", "inside", 27],
])("%s %j is on line %i", (type, name, line) => {
  expect(source.lines.lineAt(find(type, name).form.start)).toBe(line);
});

test("each form's own address leads back to it", () => {
  for (const definition of addresses.definitions) expect(addresses.find(addresses.of(definition))).toBe(definition);
});

test("an ambiguous name lists the candidates", () => {
  expect(() => find("defmethod", "area")).toThrow(
    /Multiple matches[^]*line 9: defmethod area :around \(\(s circle\)\)/,
  );
  expect(() => find("defun", "tuned")).toThrow(/line 14: defun #\+fast tuned\n.*line 15: defun #-fast tuned/);
  expect(() => find("defun", "shared")).toThrow("Multiple matches");
});

test("a name that is not there lists what is, the likeliest first", () => {
  expect(() => find("defmacro", "deep")).toThrow(/not found.*\n {2}line 16: defun deep/);
  expect(() => find("defun", "again[7]")).toThrow("not found");
  expect(() => find("defmethod", "area :after")).toThrow("not found");
});
