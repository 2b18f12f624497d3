// Somtum's plugin for OpenCode. `somtum init` writes this file and `somtum uninstall` removes it.
// OpenCode waits for a hook without limit and fails the prompt if it throws, so every call to
// Somtum has a timeout and every error is dropped. `somtum doctor` finds what is wrong.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const SOMTUM = {}

const TIMEOUT_MS = 5000
// After a timeout, recall rests this long, so that a stuck Somtum does not delay every tool.
const REST_MS = 30000
const FILE_TOOLS = ["read", "edit", "multiedit", "write", "apply_patch"]
const SHELL_TOOLS = ["bash", "shell"]
const COMPACTING = "experimental.session.compacting"

function inTime(promise, onTimeout) {
  let timer
  const late = new Promise((resolve) => {
    timer = setTimeout(() => {
      resolve()
      onTimeout?.()
    }, TIMEOUT_MS)
  })
  return Promise.race([promise, late]).finally(() => clearTimeout(timer))
}

async function run(hook, payload, onTimeout) {
  const [program, ...args] = SOMTUM.program
  const child = spawn(program, [...args, "hook", hook, "--agent", "opencode"], {
    env: { ...process.env, ...SOMTUM.environment },
    stdio: ["pipe", "pipe", "ignore"],
    windowsHide: true,
  })
  const printed = new Promise((resolve) => {
    let text = ""
    child.on("error", () => resolve(""))
    child.on("close", (status) => resolve(status === 0 ? text : ""))
    child.stdout?.on("data", (chunk) => (text += chunk))
    child.stdin?.on("error", () => {}).end(JSON.stringify(payload))
  })
  const stop = () => {
    child.kill("SIGKILL")
    child.stdout?.destroy()
    onTimeout()
  }
  return JSON.parse((await inTime(printed, stop)) || "{}") ?? {}
}

async function quietly(work) {
  try {
    return await work()
  } catch {}
}

const joined = (texts) => texts.filter((text) => text && typeof text === "string").join("\n")

// With an install for the project and one for the user, the first that loads answers.
const owners = (globalThis[Symbol.for("somtum.plugins")] ??= new Map())
function isFirst(directory) {
  if (!owners.has(directory)) owners.set(directory, import.meta.url)
  return owners.get(directory) === import.meta.url
}

export const Somtum = async ({ directory, client }) => {
  if (!existsSync(SOMTUM.program[0]) || !isFirst(directory)) return {}
  const loadedAt = Date.now()
  const conversations = new Map()
  const captures = new Set()
  let restUntil = 0

  async function conversation(id) {
    if (!conversations.has(id)) {
      const info = (await quietly(() => inTime(client.session.get({ path: { id } }))))?.data
      const parent = info?.parentID
      conversations.set(id, {
        parent,
        names: parent ? { session_id: parent, subagent_id: id } : { session_id: id },
        source: info?.time?.created < loadedAt ? "resume" : "startup",
        // What was recalled at files. It goes out with the next result, since a failed tool has none.
        atFiles: [],
      })
    }
    return conversations.get(id)
  }

  const isResting = () => Date.now() < restUntil

  async function call(hook, talk, fields) {
    if (hook !== "post_session" && isResting()) return {}
    const payload = { ...talk.names, cwd: directory, ...fields }
    const reply = (await quietly(() => run(hook, payload, () => (restUntil = Date.now() + REST_MS)))) ?? {}
    if (reply.message) quietly(() => client.tui.showToast({ body: { message: reply.message, variant: "info" } }))
    return reply
  }

  // A subagent's work is captured with its parent's turn.
  async function capture(talk, event) {
    if (talk.parent && event !== COMPACTING) return
    const done = call("post_session", talk, { event })
    captures.add(done)
    await done
    captures.delete(done)
  }

  // A start that got no answer in time is tried again.
  async function start(talk) {
    if (talk.hasStarted) return
    talk.hasStarted = true
    const { context } = await call(talk.parent ? "subagent_start" : "session_start", talk, { source: talk.source })
    talk.hasStarted = !isResting()
    return context
  }

  const hooks = {
    // This takes the place of an entry in opencode.json. One that the user wrote there wins.
    config(config) {
      if (!SOMTUM.server) return
      config.mcp ??= {}
      config.mcp.somtum ??= { type: "local", command: [...SOMTUM.program, "mcp"], environment: SOMTUM.environment }
    },

    async "chat.message"({ sessionID }, { message, parts }) {
      const talk = await conversation(sessionID)
      talk.isWorking = true
      if (talk.isStartUndone) {
        // As at a compaction, Somtum must forget what it has told the model.
        await capture(talk, COMPACTING)
        Object.assign(talk, { isStartUndone: false, hasStarted: false })
      }
      const opening = joined([talk.unstored, await start(talk)])
      if (opening) talk.startIn = message.id
      talk.unstored = undefined
      const texts = [opening, ...talk.atFiles.splice(0)]
      const prompt = joined(parts.map((part) => part.type === "text" && !part.synthetic && part.text))
      if (prompt && !talk.parent) texts.push((await call("pre_prompt", talk, { prompt })).context)
      const text = joined(texts)
      if (!text || !parts.length) return
      // Parts are ordered by id.
      const id = `${parts.at(-1).id}s`
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    },

    // What is given back after a compaction goes here, until the next prompt can hold it.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      const talk = conversations.get(sessionID)
      if (talk?.source !== "compact") return
      const text = await start(talk)
      talk.unstored = joined([talk.unstored, text])
      // Some providers take only one system message.
      if (talk.unstored) system.push(joined([system.pop(), talk.unstored]))
    },

    async "tool.execute.after"({ tool, sessionID, args }, result) {
      if (typeof result?.output !== "string") return
      const talk = await conversation(sessionID)
      const texts = talk.atFiles.splice(0)
      if (SHELL_TOOLS.includes(tool)) {
        const fields = { tool, args, output: result.output, exit: result.metadata?.exit }
        texts.push((await call("post_tool", talk, fields)).context)
      }
      if (joined(texts)) result.output += `\n\n${joined(texts)}`
    },

    async [COMPACTING]({ sessionID }) {
      const talk = await conversation(sessionID)
      talk.unstored = undefined
      await capture(talk, COMPACTING)
    },

    async event({ event: { type, properties } }) {
      const talk = conversations.get(properties?.sessionID)
      if (!talk) return
      if (type === "session.compacted") Object.assign(talk, { source: "compact", hasStarted: false })
      if (type === "message.removed" && properties.messageID === talk.startIn) talk.isStartUndone = true
      if (type === "session.idle") {
        talk.isWorking = false
        await capture(talk, type)
      }
    },

    // OpenCode waits for this at exit, but not for `event`.
    async dispose() {
      owners.delete(directory)
      const last = [...conversations.values()].map((talk) => {
        // Context that no message holds is saved again, for when the conversation is resumed.
        if (talk.unstored) return capture(talk, COMPACTING)
        if (talk.isWorking) return capture(talk, "dispose")
      })
      await Promise.all([...last, ...captures])
    },
  }

  async function beforeTool({ tool, sessionID, callID }, { args }) {
    if (!FILE_TOOLS.includes(tool)) return
    const talk = await conversation(sessionID)
    const reply = await call("pre_read", talk, { tool, args, call_id: callID })
    talk.atFiles.push(reply.context)
    return joined([reply.denial])
  }

  return {
    ...Object.fromEntries(Object.entries(hooks).map(([name, hook]) => [name, (...given) => quietly(() => hook(...given))])),
    // The one hook that throws, and only if the user has turned file gating on.
    async "tool.execute.before"(input, output) {
      const denial = await quietly(() => beforeTool(input, output))
      if (denial) throw new Error(denial)
    },
  }
}
