// Written by `enforcer init --agent opencode`. It passes OpenCode's events to `enforcer hook opencode`.
// Any change to this file needs a person's approval, so linters and formatters are asked to leave it alone.
/* eslint-disable */

// biome-ignore format: generated
// prettier-ignore
export const Enforcer = async ({ client, directory }) => {
  const { spawnSync } = await import("node:child_process");
  const TOOLS = ["bash", "edit", "write", "apply_patch"];
  const sessions = new Map();
  const session = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id);
  // `opencode run` ends as soon as its session is idle, so a stop cannot be refused there.
  const headless = process.argv.includes("run");
  const warned = new Set();

  const warn = (message) => {
    if (warned.has(message)) return;
    warned.add(message);
    if (headless) console.error(message);
    else client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  };

  // Synchronous, because OpenCode does not wait for an event's handler. A failure blocks nothing.
  const ask = (event, id, fields) => {
    const input = JSON.stringify({ hook_event_name: event, session_id: id, cwd: directory, ...fields });
    const options = { input, cwd: directory, encoding: "utf8", timeout: 120000 };
    let reply;
    try {
      const result = spawnSync("enforcer", ["hook", "opencode"], options);
      if (result.status !== 0) throw new Error();
      reply = JSON.parse(result.stdout || "{}");
    } catch {
      reply = { warn: "Enforcer checked nothing: is it installed, and on PATH?" };
    }
    if (reply.warn) warn(reply.warn);
    return reply;
  };

  const answer = async (event, id, again) => {
    const state = session(id);
    if (state.isSubagent) return;
    const { refuse } = ask(event, id, { last_assistant_message: state.text, stop_hook_active: again });
    if (!refuse) return;
    state.refused = true;
    const parts = [{ type: "text", text: refuse, synthetic: true }];
    // A turn that is still running takes the message up by itself.
    const body = { agent: state.agent, model: state.model, parts, noReply: event === "saying" };
    await client.session.prompt({ path: { id }, body }).catch(() => {});
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (parts.every((part) => part.synthetic)) return;
      const state = session(sessionID);
      Object.assign(state, { agent: message.agent, model: message.model, refused: false, failed: false, text: "" });
      const text = state.briefed ? undefined : ask("start", sessionID).inform;
      state.briefed = true;
      const id = `${parts.at(-1).id}e`;
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
    },
    "tool.execute.before": async ({ tool, sessionID }, { args }) => {
      const reply = TOOLS.includes(tool) ? ask("before", sessionID, { tool_name: tool, tool_input: args }) : {};
      if (reply.refuse) throw new Error(reply.refuse);
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      const reply = TOOLS.includes(tool) ? ask("after", sessionID, { tool_name: tool, tool_input: args }) : {};
      if (reply.inform) result.output += `\n\n${reply.inform}`;
    },
    "experimental.text.complete": async ({ sessionID }, { text }) => {
      session(sessionID).text = text;
      if (!session(sessionID).refused) await answer("saying", sessionID, false);
    },
    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.info?.id;
      if (type === "session.created") session(id).isSubagent = Boolean(properties.info.parentID);
      if (type === "session.compacted") session(id).briefed = false;
      // That includes a turn that the person cancelled.
      if (type === "session.error") session(id).failed = true;
      if (type === "session.idle" && !session(id).failed) await answer("stop", id, headless || session(id).refused);
    },
  };
};
