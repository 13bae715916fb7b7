import { UsageError } from "../../contract/errors.js";
import { SHELLS } from "./completion.js";

/** Each asks the program itself, so it stays true as the tools change. Files are offered when it has no answer. */
export function completionScript(shell: string | undefined, program: string): string {
  if (!/^\w[\w.-]*$/.test(program))
    throw new UsageError(`"${program}" cannot be a command's name here. Give one: mcp completion ${shell} NAME`);
  const name = `_complete_${program.replace(/\W/g, "_")}`;
  switch (shell) {
    case "bash":
      // Bash cuts words at = and :, so the line is split here, and the part before the last cut is taken off again.
      return `${name}() {
  local line="\${COMP_LINE:0:COMP_POINT}" words candidate
  read -ra words <<< "$line"
  [[ $line == *' ' ]] && words+=("")
  local typed="\${words[\${#words[@]}-1]}"
  local kept="\${typed%"\${typed##*[=:]}"}"
  COMPREPLY=()
  while IFS= read -r candidate; do
    COMPREPLY+=("$(printf %q "\${candidate#"$kept"}")")
  done < <("$1" mcp complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -o default -F ${name} ${program}
`;
    case "zsh":
      return `${name}() {
  local -a found
  found=(\${(f)"$("\${words[1]}" mcp complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -- "\${found[@]}"; else _files; fi
}
compdef ${name} ${program}
`;
    case "fish":
      return `function ${name}
  set -l words (commandline -opc)
  set -l typed (commandline -ct)
  $words[1] mcp complete -- $words[2..-1] "$typed" 2>/dev/null; or __fish_complete_path "$typed"
end
complete -c ${program} -f -a '(${name})'
`;
    default:
      throw new UsageError(`Name a shell: mcp completion ${SHELLS.join("|")}`);
  }
}
