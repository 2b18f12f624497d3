// Somtum's plugin for OpenCode. `somtum init` writes this file and `somtum uninstall` removes it.
// OpenCode waits for a hook without limit and fails the prompt if it throws, so every call to
// Somtum has a timeout and every error is dropped. `somtum doctor` finds what is wrong.
import { spawn } from "node:child_process"
import { existsSync } from "node:fs"

const SOMTUM = {}

const TIMEOUT_MS = 5000
// After a timeout, recall rests this long, so that a stuck Somtum does not delay every tool.
const REST_MS = 30000
const FILE_TOOLS = ["read", "edit", "multiedit", "write", "apply_patch", "patch"]
const SHELL_TOOLS = ["bash", "shell"]
const IDLE = "session.idle"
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
    // Version 2 ends its whole process group at exit, which is just when a turn is captured.
    detached: hook === "post_session" && process.platform !== "win32",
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

const guarded = (hook) => (...given) => quietly(() => hook(...given))

// With an install for the project and one for the user, the first that loads answers.
const FILE = import.meta.url.split("?")[0]
const owners = (globalThis[Symbol.for("somtum.plugins")] ??= new Map())
function shouldAnswer(directory) {
  if (!existsSync(SOMTUM.program[0])) return false
  if (!owners.has(directory)) owners.set(directory, FILE)
  return owners.get(directory) === FILE
}

// This takes the place of an entry in opencode.json. One that the user wrote there wins.
const mcpServer = () => ({ type: "local", command: [...SOMTUM.program, "mcp"], environment: SOMTUM.environment })

// What both versions do. `describe` tells a conversation's parent and whether it is resumed.
function memoryOf(directory, describe, show) {
  const conversations = new Map()
  const captures = new Set()
  let restUntil = 0

  async function conversation(id) {
    if (!conversations.has(id)) {
      const { parent, isResumed } = (await quietly(() => inTime(describe(id)))) ?? {}
      conversations.set(id, {
        parent,
        names: parent ? { session_id: parent, subagent_id: id } : { session_id: id },
        source: isResumed ? "resume" : "startup",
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
    if (reply.message) quietly(() => show?.(reply.message))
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

  return {
    conversations,

    async atPrompt(id, messageID, prompt) {
      const talk = await conversation(id)
      talk.isWorking = true
      if (talk.isStartUndone) {
        // As at a compaction, Somtum must forget what it has told the model.
        await capture(talk, COMPACTING)
        Object.assign(talk, { isStartUndone: false, hasStarted: false })
      }
      const opening = joined([talk.unstored, await start(talk)])
      if (opening) talk.startIn = messageID
      talk.unstored = undefined
      const texts = [opening, ...talk.atFiles.splice(0)]
      if (prompt && !talk.parent) texts.push((await call("pre_prompt", talk, { prompt })).context)
      return joined(texts)
    },

    // What is given back after a compaction goes with each request, until the next prompt can hold it.
    async atRequest(id) {
      const talk = conversations.get(id)
      if (talk?.source !== "compact") return
      const text = await start(talk)
      return (talk.unstored = joined([talk.unstored, text]))
    },

    // The one hook that throws, and only if the user has turned file gating on.
    async beforeTool(id, tool, args, callID) {
      if (!FILE_TOOLS.includes(tool)) return
      const talk = await conversation(id)
      const { context, denial } = await call("pre_read", talk, { tool, args, call_id: callID })
      talk.atFiles.push(context)
      if (joined([denial])) throw new Error(denial)
    },

    async afterTool(id, tool, args, output, exit) {
      const talk = await conversation(id)
      const texts = talk.atFiles.splice(0)
      if (SHELL_TOOLS.includes(tool)) texts.push((await call("post_tool", talk, { tool, args, output, exit })).context)
      return joined(texts)
    },

    async beforeCompaction({ sessionID }) {
      const talk = await conversation(sessionID)
      talk.unstored = undefined
      await capture(talk, COMPACTING)
    },

    afterCompaction: (talk) => Object.assign(talk, { source: "compact", hasStarted: false }),

    async afterTurn(talk) {
      talk.isWorking = false
      await capture(talk, IDLE)
    },

    // OpenCode waits for this at exit, but not for what an event has started.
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
}

async function version1({ directory, client }) {
  if (!shouldAnswer(directory)) return {}
  const loadedAt = Date.now()
  const describe = async (id) => {
    const { data } = await client.session.get({ path: { id } })
    return { parent: data.parentID, isResumed: data.time.created < loadedAt }
  }
  const memory = memoryOf(directory, describe, (message) => client.tui.showToast({ body: { message, variant: "info" } }))

  return {
    config: guarded((config) => {
      if (SOMTUM.server) (config.mcp ??= {}).somtum ??= mcpServer()
    }),

    "chat.message": guarded(async ({ sessionID }, { message, parts }) => {
      const prompt = joined(parts.map((part) => part.type === "text" && !part.synthetic && part.text))
      const text = await memory.atPrompt(sessionID, message.id, prompt)
      if (!text || !parts.length) return
      // Parts are ordered by id.
      const id = `${parts.at(-1).id}s`
      parts.push({ id, sessionID, messageID: message.id, type: "text", synthetic: true, text })
    }),

    "experimental.chat.system.transform": guarded(async ({ sessionID }, { system }) => {
      const text = await memory.atRequest(sessionID)
      // Some providers take only one system message.
      if (text) system.push(joined([system.pop(), text]))
    }),

    "tool.execute.before": ({ tool, sessionID, callID }, { args }) => memory.beforeTool(sessionID, tool, args, callID),

    "tool.execute.after": guarded(async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return
      const text = await memory.afterTool(sessionID, tool, args, result.output, result.metadata?.exit)
      if (text) result.output += `\n\n${text}`
    }),

    [COMPACTING]: guarded(memory.beforeCompaction),

    event: guarded(async ({ event: { type, properties } }) => {
      const talk = memory.conversations.get(properties?.sessionID)
      if (!talk) return
      if (type === "session.compacted") memory.afterCompaction(talk)
      if (type === "message.removed" && properties.messageID === talk.startIn) talk.isStartUndone = true
      if (type === IDLE) await memory.afterTurn(talk)
    }),

    dispose: guarded(memory.dispose),
  }
}

async function version2({ location, session, tool, mcp, event }) {
  // Version 1 may call this too, without these hooks.
  if (!session?.hook || !shouldAnswer(location.directory)) return
  const memory = memoryOf(location.directory, async (sessionID) => {
    // Plugins may load after a conversation is created, so its age tells nothing.
    const { parentID, time, tokens } = await session.get({ sessionID })
    return { parent: parentID, isResumed: time.idle || tokens.output }
  })
  const block = (text) => ({ type: "text", text })

  // Its tools are offered directly, as in version 1, and not only to scripts.
  if (SOMTUM.server) await mcp.transform((all) => all.get("somtum") || all.set("somtum", { ...mcpServer(), codemode: false }))

  // A prompt's metadata is stored with it, but is neither shown nor sent, so each request adds it.
  function addRecalled(messages) {
    for (const [index, message] of messages.entries()) {
      const text = joined([message.metadata?.somtum])
      if (text) messages[index] = { ...message, content: [...message.content, block(text)] }
    }
  }

  await session.hook("prompt", guarded(async (input) => {
    const somtum = await memory.atPrompt(input.sessionID, input.messageID, input.prompt.text)
    if (somtum) input.metadata = { ...input.metadata, somtum }
  }))

  await session.hook("context", guarded(async ({ sessionID, system, messages }) => {
    addRecalled(messages)
    const text = await memory.atRequest(sessionID)
    if (text) system.push(block(text))
  }))

  await session.hook("compaction", guarded(async (request) => {
    addRecalled(request.messages)
    await memory.beforeCompaction(request)
    // The event of its end may come after the next request.
    memory.afterCompaction(memory.conversations.get(request.sessionID))
  }))

  await tool.hook("execute.before", (call) => memory.beforeTool(call.sessionID, call.tool, call.input, call.id))

  await tool.hook("execute.after", guarded(async ({ sessionID, tool, input, result }) => {
    if (!Array.isArray(result?.content)) return
    const text = await memory.afterTool(sessionID, tool, input, result.output?.output, result.metadata?.exit)
    if (text) result.content = [...result.content, block(text)]
  }))

  const onEvent = guarded(async ({ type, data }) => {
    const talk = memory.conversations.get(data?.sessionID)
    if (!talk) return
    // An undo takes every message from one on, and their ids ascend.
    if (type === "session.revert.staged") talk.isStartUndone = data.revert.messageID <= talk.startIn
    if (type === "session.revert.cleared") talk.isStartUndone = false
    if (/^session\.execution\.(succeeded|failed|interrupted)$/.test(type)) await memory.afterTurn(talk)
  })
  quietly(async () => {
    for await (const each of event.subscribe()) onEvent(each)
  })

  return guarded(memory.dispose)
}

export default { id: "somtum", server: version1, setup: version2 }
