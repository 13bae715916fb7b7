// Every field is controlled, so `window.state` holds only what React has heard of.
import { useState } from "react";
import { createRoot } from "react-dom/client";

function Form() {
  const [state, setState] = useState({ name: "old", notes: "", size: "s", day: "", code: "", agreed: false });
  window.state = state;
  const bound = (id, member = "value") => ({
    id,
    [member]: state[id],
    onChange: ({ target }) => setState((old) => ({ ...old, [id]: target[member] })),
  });
  const send = (event) => {
    event.preventDefault();
    setState({ ...state, sent: state.name });
  };
  return (
    <form onSubmit={send}>
      <h1>Order</h1>
      <label htmlFor="name">Name</label> <input {...bound("name")} />
      <textarea aria-label="Notes" {...bound("notes")} />
      <select aria-label="Size" {...bound("size")}>
        <option value="s">Small</option>
        <option value="l">Large</option>
      </select>
      <input type="date" aria-label="Day" {...bound("day")} />
      <input aria-label="Code" maxLength={3} {...bound("code")} />
      <input type="checkbox" aria-label="Agreed" {...bound("agreed", "checked")} />
      <button type="submit">Send</button>
      <div id="editor" contentEditable suppressContentEditableWarning>
        draft
      </div>
    </form>
  );
}

createRoot(document.querySelector("#root")).render(<Form />);
