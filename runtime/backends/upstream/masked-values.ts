// Which of another server's variables and headers may be secrets.
import { Secrets } from "../../core/secrets.js";

/** A shorter value, such as "1" or "debug", is no secret, and masking it would spoil ordinary text. */
const SHORTEST_MASKED = 6;

/** Names that say how or where a program runs. Any other may hold a credential. */
const HARMLESS_NAME =
  /^(PATH|HOME|PWD|USER|SHELL|TERM|TMPDIR|TEMP|TMP|LANG|LANGUAGE|LC_\w+|TZ|DEBUG|RUST_LOG|PYTHON(PATH|IOENCODING)|accept|accept-language|content-type|user-agent)$|(^|_)(ENV|ENVIRONMENT|MODE|LEVEL|REGION|LOCALE|TIMEOUT|DIR|DIRECTORY)$/i;
const TELLING_WORD = /secret|token|passw|key|credential|auth/i;

export function secretsAmong(named: Readonly<Record<string, string | undefined>> = {}): Secrets {
  const secrets = new Secrets();
  for (const [name, value] of Object.entries(named)) {
    if (value === undefined || (HARMLESS_NAME.test(name) && !TELLING_WORD.test(name))) continue;
    // A token may be echoed without its "Bearer".
    for (const each of [value, value.replace(/^(Bearer|Basic|Token) +/i, "")])
      if (each.length >= SHORTEST_MASKED) secrets.add(each);
  }
  return secrets;
}
