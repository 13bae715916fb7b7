// The script of every page under `toolwright dev`.
import { followBuild } from "./build.js";
import { wireForm } from "./form.js";
import { wireHeaders } from "./request.js";

const form = document.querySelector<HTMLFormElement>("#call");
wireHeaders();
if (form) wireForm(form);
void followBuild(document.getElementById("build")!);
