var __knownSymbol = (name2, symbol) => (symbol = Symbol[name2]) ? symbol : /* @__PURE__ */ Symbol.for("Symbol." + name2);
var __typeError = (msg) => {
  throw TypeError(msg);
};
var __using = (stack, value, async) => {
  if (value != null) {
    if (typeof value !== "object" && typeof value !== "function") __typeError("Object expected");
    var dispose, inner;
    if (async) dispose = value[__knownSymbol("asyncDispose")];
    if (dispose === void 0) {
      dispose = value[__knownSymbol("dispose")];
      if (async) inner = dispose;
    }
    if (typeof dispose !== "function") __typeError("Object not disposable");
    if (inner) dispose = function() {
      try {
        inner.call(this);
      } catch (e) {
        return Promise.reject(e);
      }
    };
    stack.push([async, dispose, value]);
  } else if (async) {
    stack.push([async]);
  }
  return value;
};
var __callDispose = (stack, error, hasError) => {
  var E = typeof SuppressedError === "function" ? SuppressedError : function(e, s, m, _) {
    return _ = Error(m), _.name = "SuppressedError", _.error = e, _.suppressed = s, _;
  };
  var fail = (e) => error = hasError ? new E(e, error, "An error was suppressed during disposal") : (hasError = true, e);
  var next = (it) => {
    while (it = stack.pop()) {
      try {
        var result = it[1] && it[1].call(it[2]);
        if (it[0]) return Promise.resolve(result).then(next, (e) => (fail(e), next()));
      } catch (e) {
        fail(e);
      }
    }
    if (hasError) throw error;
  };
  return next();
};

// js-shim/index.ts
import Schema from "@deepseek-ai/schemastery";

// js-shim/generated/schema.json
var schema_default = { refs: { "0": { list: [1], meta: { default: {}, volatile: true }, type: "intersect" }, "1": { dict: { allPresets: 2, budget: 3, defaultOn: 4, disabledForModels: 5, effort: 6, enabled: 7, failureMode: 8, fallbacks: 9, gates: 10, guidelines: 11, instructions: 12, investigate: 13, maxSystemChars: 14, maxTokens: 15, maxTranscriptChars: 16, mode: 17, model: 18, outcomeLogging: 19, patrolEnabled: 20, patrolEverySteps: 21, patrolImmuneTurns: 22, patrolMinSeconds: 23, prices: 24, privacy: 25, provider: 26, section: 27, system: 28, temperature: 29, timeoutMs: 30, tools: 31 }, meta: { default: {} }, type: "object" }, "10": { meta: {}, type: "any" }, "11": { meta: {}, type: "any" }, "12": { meta: {}, type: "any" }, "13": { meta: {}, type: "any" }, "14": { meta: {}, type: "any" }, "15": { meta: {}, type: "any" }, "16": { meta: {}, type: "any" }, "17": { meta: {}, type: "any" }, "18": { meta: {}, type: "any" }, "19": { meta: {}, type: "any" }, "2": { meta: {}, type: "any" }, "20": { meta: {}, type: "any" }, "21": { meta: {}, type: "any" }, "22": { meta: {}, type: "any" }, "23": { meta: {}, type: "any" }, "24": { meta: {}, type: "any" }, "25": { meta: {}, type: "any" }, "26": { meta: {}, type: "any" }, "27": { meta: {}, type: "any" }, "28": { meta: {}, type: "any" }, "29": { meta: {}, type: "any" }, "3": { meta: {}, type: "any" }, "30": { meta: {}, type: "any" }, "31": { meta: {}, type: "any" }, "4": { meta: {}, type: "any" }, "5": { meta: {}, type: "any" }, "6": { meta: {}, type: "any" }, "7": { meta: {}, type: "any" }, "8": { meta: {}, type: "any" }, "9": { meta: {}, type: "any" } }, uid: 0 };

// js-shim/host/capabilities.ts
import fs from "node:fs";
import path from "node:path";

// js-shim/compat.ts
var REQUIRED_METHODS = {
  agents: ["list"],
  llm: ["stream", "resolveModelInfo"],
  systemPrompt: ["section"],
  tools: ["register"]
};
var CONDITIONAL_METHODS = {
  commands: ["register"],
  fs: ["resolve", "contains", "processPath", "readBytes"],
  storageDomain: ["open"],
  subprocess: ["spawn", "resolveExecutable"]
};
function listMissingMethods(name2, target, methods) {
  if (!target) return [name2];
  const isMissing = (method) => typeof target[method] !== "function";
  return methods.filter(isMissing).map((method) => `${name2}.${String(method)}`);
}
function listMissingServices(ctx) {
  return Object.entries({ ...REQUIRED_METHODS, ...CONDITIONAL_METHODS }).flatMap(([name2, methods]) => {
    const service = ctx.get(name2);
    return service || name2 in REQUIRED_METHODS ? listMissingMethods(name2, service, methods) : [];
  });
}
function listMissingAgentMethods(agent) {
  return [
    ...listMissingMethods("agent", agent, ["steer", "cancel"]),
    ...listMissingMethods("session", agent.session, ["eventAt", "requestHeader"]),
    ...typeof agent.session?.seq === "number" ? [] : ["session.seq"]
  ];
}
function listMissingEvents(observedNames) {
  const expected = ["agent/pre-step", "agent/turn-stopping", "user/message", "assistant/message"];
  if (observedNames.has("tools/pre-execute")) expected.push("tool/result");
  if (observedNames.has("tool/result:success")) expected.push("tools/pre-execute");
  return expected.filter((name2) => !observedNames.has(name2));
}
function getWorkspaceRoot(ctx, session) {
  return session.header.cwd ?? ctx.get("sandboxPolicy")?.resolve({ session }).workspaceRoot;
}
function convertDirectoryChange(event) {
  if (event.type !== "working-directory/change" && event.type !== "workspace-root/change") return;
  const { cwd, host } = event.data;
  return { directoryChanged: { directory: host?.cwd ?? cwd, isRemote: host !== void 0 } };
}
function convertSystemMessage({ content, source }, truncate) {
  if (!source.sections) {
    const text = truncate(content.map((block) => block.text ?? "").join("\n"));
    return { system: { isReset: true, sections: [{ name: "", order: 0, text }] } };
  }
  const sections = source.sections.map(({ name: name2, order = 0, contentIndex = -1 }) => ({
    name: name2,
    order,
    text: truncate(content[contentIndex]?.text ?? "")
  }));
  return { system: { isReset: source.reset === true, sections } };
}
function listOverlayRows(profile, readRows) {
  return profile.overlays ?? profile.overlayPaths?.flatMap(readRows) ?? [];
}
function isInPlanMode(ctx, session) {
  const projections = ctx.get("sessionProjections");
  return projections?.stateOf ? projections.stateOf(session, "plan")?.active ?? false : true;
}

// js-shim/host/capabilities.ts
var REPORT_FILE_NAME = "advisor-missing-capabilities.txt";
var Capabilities = class {
  #ctx;
  #onChange;
  #missingFromAgents = /* @__PURE__ */ new Set();
  #missingServices = [];
  #missingEvents = [];
  /** The hooks and log events that have occurred in any session. */
  #observedNames = /* @__PURE__ */ new Set();
  /** The sessions whose turn started while the plugin was loaded. */
  #observedSessions = /* @__PURE__ */ new WeakSet();
  #reportedNames;
  constructor(ctx, onChange) {
    this.#ctx = ctx;
    this.#onChange = onChange;
  }
  listMissing() {
    return [...this.#missingServices, ...this.#missingFromAgents, ...this.#missingEvents];
  }
  /** Must be called after the loader has settled, because services start in any order. */
  checkServices() {
    this.#missingServices = listMissingServices(this.#ctx);
    this.#reportChanges();
  }
  checkAgent(agent) {
    const names = listMissingAgentMethods(agent);
    for (const name2 of names) this.#missingFromAgents.add(name2);
    if (names.length > 0) this.#reportChanges();
  }
  recordHook(name2) {
    this.#observedNames.add(name2);
  }
  recordLogEvent(session, event) {
    this.#observedNames.add(event.type);
    if (event.type === "turn/start") this.#observedSessions.add(session);
    if (event.type === "tool/result" && !event.data.message?.isError) this.#observedNames.add("tool/result:success");
    if (event.type === "turn/end" && event.data.reason.kind === "completed" && this.#observedSessions.has(session)) {
      this.#missingEvents = listMissingEvents(this.#observedNames);
      this.#reportChanges();
    }
  }
  #reportChanges() {
    const names = this.listMissing().join(", ");
    if (names === this.#reportedNames) return;
    this.#reportedNames = names;
    this.#onChange();
    const directory = this.#ctx.get("profileContext")?.dir;
    if (!directory) return;
    try {
      if (names) fs.writeFileSync(path.join(directory, REPORT_FILE_NAME), `${names}
`);
      else fs.rmSync(path.join(directory, REPORT_FILE_NAME), { force: true });
    } catch (error) {
      this.#ctx.logger.warn("advisor: %s", error);
    }
  }
};

// js-shim/host/commands.ts
import { isDeepStrictEqual } from "node:util";

// js-shim/host/api.ts
function requireService(ctx, name2) {
  const service = ctx.get(name2);
  if (!service) throw new Error(`this profile has no ${name2} service`);
  return service;
}
var listAgents = (ctx) => ctx.get("agents")?.list?.() ?? [];

// js-shim/host/metadata.ts
var DENIAL_ERROR_NAME = "AdvisorGate";
function getAdvisorMetadata({ meta, error }) {
  return error?.name === DENIAL_ERROR_NAME && error.reason ? JSON.parse(error.reason) : meta?.advisor ?? null;
}

// js-shim/host/log.ts
var MAX_CHUNK_CHARS = 160 * 1024;
var chunkChars = 512;
var MAX_TEXT_CHARS = 128e3;
var MAX_SUBAGENT_LOG_CHARS = 8 * 1024 * 1024;
function getEvent(session, seq) {
  return session.eventAt?.(seq);
}
function truncateText(text) {
  if (text.length <= MAX_TEXT_CHARS) return text;
  const head = text.slice(0, text.lastIndexOf("\n", MAX_TEXT_CHARS / 2) + 1);
  const tail = text.slice(text.indexOf("\n", text.length - MAX_TEXT_CHARS / 2) >>> 0);
  return `${head}[… ${text.length - head.length - tail.length} characters cut …]${tail}`;
}
function truncateArguments(json) {
  if (json.length <= MAX_TEXT_CHARS) return json;
  try {
    const truncatedJson = JSON.stringify(
      JSON.parse(json, (_, value) => typeof value === "string" ? truncateText(value) : value)
    );
    return truncatedJson.length <= MAX_TEXT_CHARS * 4 ? truncatedJson : truncateText(truncatedJson);
  } catch {
    return truncateText(json);
  }
}
var extractText = (blocks) => truncateText(
  blocks.filter((block) => block.type === "text").map((block) => block.text).join("\n")
);
var listAttachmentNames = (blocks) => blocks.filter((block) => block.attachment).map((block) => block.attachment?.name ?? block.type);
function convertToolResult(id, content, isError, data) {
  const { path: path5, cwd, operation, diffs } = data.meta ?? {};
  const hunks = operation === "update" && Array.isArray(diffs) ? diffs : [];
  return {
    id,
    text: extractText(content),
    attachments: listAttachmentNames(content),
    isError,
    path: typeof path5 === "string" ? path5 : null,
    cwd: typeof cwd === "string" ? cwd : null,
    created: operation === void 0 ? null : operation === "create",
    hunks: hunks.map((hunk) => [truncateText(String(hunk?.oldText ?? "")), truncateText(String(hunk?.newText ?? ""))]),
    diffPaths: Array.isArray(diffs) ? [...new Set(diffs.map((diff) => String(diff?.path ?? "")))] : [],
    wasDenied: data.error?.name === DENIAL_ERROR_NAME,
    metadata: getAdvisorMetadata(data)
  };
}
function convertEvent(event) {
  if (event.surfaceOp !== void 0 && event.surfaceOp !== "append" && event.type !== "system/message") return;
  switch (event.type) {
    case "turn/start":
      return { turnStart: event.data.turn };
    case "turn/end":
      return { turnEnd: event.data.reason.kind === "completed" };
    case "subagent/catalog":
      return { subagent: event.data.childId };
    case "system/message":
      return convertSystemMessage(event.data.message, truncateText);
    case "request/header":
      return { tools: event.data.header.tools?.map((tool) => tool.name) ?? [] };
    case "goal/change":
      return event.data.goal && { goal: event.data.goal.objective };
    case "user/message": {
      const { source, content } = event.data;
      const metadata = source.advisor ?? null;
      return {
        message: {
          source: source.kind,
          text: extractText(content),
          attachments: listAttachmentNames(content),
          metadata
        }
      };
    }
    case "assistant/message": {
      const { content } = event.data.message;
      const calls = content.filter((block) => block.type === "tool-call").map((call) => ({ id: call.id ?? "", name: call.name ?? "", arguments: truncateArguments(call.arguments ?? "") }));
      return { assistant: { text: extractText(content), calls } };
    }
    case "tool/result": {
      const { toolCallId = "", content, isError = false } = event.data.message;
      return { result: convertToolResult(toolCallId, content, isError, event.data) };
    }
    case "tool/ptc-dispatch": {
      const { subCallId: id, name: name2, content, isError } = event.data;
      const call = { id, name: name2, arguments: truncateArguments(JSON.stringify(event.data.arguments ?? {})) };
      return { nestedCall: [call, convertToolResult(id, content, isError, event.data)] };
    }
    default:
      return convertDirectoryChange(event);
  }
}
function estimateSize(value) {
  if (typeof value === "string") return value.length;
  let size = 32;
  if (typeof value === "object") for (const key in value) size += estimateSize(value[key]);
  return size;
}
function collectEntries(getEventAt, fromSeq, toSeq, maxChars) {
  const entries = [];
  let nextSeq = fromSeq;
  for (let size = 0; nextSeq < toSeq && size < maxChars; nextSeq++) {
    const event = getEventAt(nextSeq);
    const entry = event && convertEvent(event);
    if (!entry) continue;
    entries.push([nextSeq, entry]);
    size += estimateSize(entry);
  }
  return { entries, nextSeq };
}
function readLog(session, fromSeq, toSeq) {
  const log = collectEntries((seq) => getEvent(session, seq), fromSeq, toSeq, chunkChars);
  if (log.nextSeq < toSeq) chunkChars = Math.min(MAX_CHUNK_CHARS, chunkChars * 1.25);
  return log;
}
async function readSubagentLog(ctx, id) {
  const log = await requireService(ctx, "sessionQuery").observeSession(id);
  try {
    return collectEntries((seq) => log.events[seq], log.inheritedEventCount, log.events.length, MAX_SUBAGENT_LOG_CHARS);
  } finally {
    log[Symbol.dispose]();
  }
}
function collectCommands(getEventAt, fromSeq, toSeq) {
  const pendingInputs = /* @__PURE__ */ new Map();
  const commands = [];
  for (let seq = fromSeq; seq < toSeq; seq++) {
    const event = getEventAt(seq);
    if (event?.type === "command/run") {
      pendingInputs.delete(event.data.commandId);
      if (event.data.name === "advisor") pendingInputs.set(event.data.commandId, event.data.args ?? "");
    } else if (event?.type === "command/done" && event.data.kind === "success") {
      const input = pendingInputs.get(event.data.commandId);
      if (input !== void 0) commands.push({ input, output: event.data.text?.slice(0, 16) ?? "" });
    }
  }
  return commands;
}
var listPastCommands = (session) => collectCommands((seq) => getEvent(session, seq), 0, session.seq);
function findLastEvent(session, type, seq) {
  while (seq >= 0 && getEvent(session, seq)?.type !== type) seq--;
  return seq < 0 ? void 0 : getEvent(session, seq);
}
async function readCommandsAfterFork(ctx, parentId, fromSeq) {
  const log = await requireService(ctx, "sessionQuery").observeSession(parentId);
  try {
    return collectCommands((seq) => log.events[seq], fromSeq, log.events.length);
  } finally {
    log[Symbol.dispose]();
  }
}
function readStep(session, seq) {
  const event = getEvent(session, seq);
  const message = findLastEvent(session, "assistant/message", seq);
  const entry = event && convertEvent(event);
  if (!message || !entry) return null;
  let call = null;
  if ("assistant" in entry) {
    call = entry.assistant.calls[0] ?? null;
  } else if (event.type === "tool/ptc-dispatch" && "nestedCall" in entry) {
    call = { ...entry.nestedCall[0], id: event.data.rootCallId };
  }
  return { turn: message.data.turn ?? 0, step: message.data.step ?? 0, call };
}

// js-shim/host/tools.ts
var INTERRUPTED_MESSAGE = "Advisor unavailable (INTERRUPTED): the review was cancelled, or the plugin restarted. Try again.";
function convertExecution({ callId, name: name2, arguments: args, parent }) {
  return {
    call: { id: callId, name: name2, arguments: truncateArguments(JSON.stringify(args ?? {})) },
    isNested: parent !== void 0
  };
}
function defineTool(spec, callHook) {
  return {
    ...spec,
    output: {
      schema: {
        type: "object",
        properties: { text: { type: "string" } },
        required: ["text"],
        additionalProperties: true
      },
      render: (_, { text }) => [{ type: "text", text }],
      presentationMeta: (_, { advisor = null }) => ({ advisor })
    },
    async execute(_, execution) {
      const reply = await callHook({ executeTool: convertExecution(execution) }, execution.signal);
      if (reply.type === "toolError") throw new Error(reply.message);
      return reply.type === "toolResult" ? { text: reply.text, advisor: reply.metadata } : { text: INTERRUPTED_MESSAGE };
    }
  };
}

// js-shim/host/commands.ts
function createCommandUpdater(rootCtx, registry) {
  let latestUpdate;
  let registerCommands;
  rootCtx.inject(["commands"], (ctx) => {
    const disposers = [];
    registerCommands = async () => {
      if (latestUpdate?.defersRegistration) await ctx.get("loader")?.await();
      for (const dispose of disposers.splice(0)) dispose();
      for (const { name: name2, description, hint } of latestUpdate?.commands ?? []) {
        const handler = async ({ agent, commandId, rawInput, signal }) => {
          const reply = await registry.getOrCreateBridge(agent).callHook({ executeCommand: { id: commandId, name: name2, input: truncateText(rawInput) } }, signal);
          if (reply.type !== "commandResult") return { kind: "error", text: INTERRUPTED_MESSAGE };
          return { kind: reply.isSuccess ? "success" : "error", text: reply.text };
        };
        try {
          disposers.push(ctx.commands.register({ name: name2, description, input: { hint }, handler }));
        } catch (error) {
          ctx.logger.warn("advisor: %s", error);
        }
      }
    };
    void registerCommands();
  });
  return (update) => {
    const hasSameCommands = isDeepStrictEqual(update.commands, latestUpdate?.commands);
    if (hasSameCommands && update.defersRegistration === latestUpdate?.defersRegistration) return;
    latestUpdate = update;
    void registerCommands?.();
  };
}

// js-shim/host/notice.ts
import { randomUUID } from "node:crypto";
function createNoticeMessage({ text, summary, metadata }) {
  const source = { kind: "advisor", form: "notice", summary, advisor: metadata };
  return { id: randomUUID(), role: "user", content: [{ type: "text", text }], source };
}

// js-shim/host/hooks.ts
function registerHooks(ctx, registry, capabilities) {
  async function dispatchHook(agent, signal, createHook, createSubagentHook) {
    if (!agent) return { type: "pass" };
    try {
      await registry.waitForPendingTasks(agent.id);
      const bridge = registry.findMonitoredBridge(agent.id);
      if (bridge) return await bridge.callHook(createHook(), signal);
      const ancestorBridge = createSubagentHook && registry.findMonitoredAncestor(agent);
      if (ancestorBridge) return await ancestorBridge.callHook(createSubagentHook(agent), signal);
    } catch (error) {
      ctx.logger.warn("advisor: %s", error);
    }
    return { type: "pass" };
  }
  ctx.inject(["systemPrompt"], ({ systemPrompt }) => {
    systemPrompt.section?.({
      name: "advisor:policy",
      order: 3200,
      interpolate: false,
      text: ({ agent }) => (agent && registry.findMonitoredBridge(agent.id)?.agentConfig.policy) ?? ""
    });
  });
  ctx.on("agent/pre-step", async ({ agent, signal }, next) => {
    capabilities.recordHook("agent/pre-step");
    const decision = await next();
    if (decision.kind !== "enter") return decision;
    const { messages } = decision;
    const reply = await dispatchHook(agent, signal, () => ({
      beforeStep: { sourceKinds: messages.map(({ source }) => source.kind) }
    }));
    if (reply.type === "endTurn") return { kind: "reject" };
    if (reply.type !== "enterStep") return decision;
    const retainedMessages = messages.filter(({ source }) => !reply.excludedSourceKinds.includes(source.kind));
    return { ...decision, messages: [...retainedMessages, ...reply.notices.map(createNoticeMessage)] };
  });
  ctx.on("tools/pre-execute", async (execution, next) => {
    capabilities.recordHook("tools/pre-execute");
    const reply = await dispatchHook(
      execution.agent,
      execution.signal,
      () => ({ beforeToolCall: convertExecution(execution) }),
      ({ session }) => ({
        beforeSubagentToolCall: {
          call: convertExecution(execution).call,
          workingDirectory: ctx.get("workingDirectory")?.get(session) ?? session.header.cwd ?? ""
        }
      })
    );
    if (reply.type !== "deny") return next();
    const info = { name: DENIAL_ERROR_NAME, code: "ADVISOR_DENIED", reason: JSON.stringify(reply.metadata) };
    return { kind: "deny", reason: reply.reason, info };
  });
  ctx.on("agent/turn-stopping", async ({ agent, signal }) => {
    capabilities.recordHook("agent/turn-stopping");
    const reply = await dispatchHook(agent, signal, () => "turnStopping");
    if (reply.type === "sendBack" && !signal.aborted) agent.steer(createNoticeMessage(reply.notice));
  });
  ctx.on("agent/inbox/inserted", ({ agent, message }) => {
    if (message.source.kind === "user") registry.findMonitoredBridge(agent.id)?.sendEvent("userMessageQueued");
  });
  ctx.on("session/event", (session, event) => {
    capabilities.recordLogEvent(session, event);
    if (event.type === "agent-preset/selected" || event.type === "request/header") registry.refreshSession(session.id);
    if (event.type === "turn/end") {
      registry.handleTurnEnd(session, { turn: event.data.turn, wasCancelled: event.data.reason.kind === "aborted" });
    }
  });
}

// js-shim/host/fork.ts
var MAX_STORED_CANDIDATES = 50;
var lastViewTimes = /* @__PURE__ */ new WeakMap();
var recordSessionView = (session) => void lastViewTimes.set(session, performance.now());
var isFork = (session) => session.inheritedEventCount > 0 && session.header.origin !== "subagent";
async function findParent(ctx, session) {
  if (!isFork(session)) return null;
  const id = session.header.parentSession ?? await findSessionWithSameHistory(ctx, session);
  return id ? { id, turn: findLastEvent(session, "turn/start", session.inheritedEventCount - 1)?.data.turn ?? 0 } : null;
}
async function findSessionWithSameHistory(ctx, fork) {
  const message = findLastEvent(fork, "user/message", fork.inheritedEventCount - 1);
  if (!message) return;
  const isSameMessage = (event) => event?.type === "user/message" && event.data.id === message.data.id;
  const isCandidate = (header) => header.id !== fork.id && !header.origin && header.cwd === fork.header.cwd && header.createdAt <= fork.header.createdAt;
  const getViewTime = (session) => lastViewTimes.get(session) ?? 0;
  const [loadedSession] = (ctx.get("agents")?.list() ?? []).map((agent) => agent.session).filter((session) => isCandidate(session.header) && isSameMessage(session.eventAt(message.seq))).toSorted((a, b) => getViewTime(b) - getViewTime(a) || a.header.createdAt - b.header.createdAt);
  const query = ctx.get("sessionQuery");
  if (loadedSession || !query) return loadedSession?.id;
  const storedHeaders = (await query.listSessions()).map((record) => record.header).filter(isCandidate);
  const newestFirst = storedHeaders.filter((header) => header.createdAt <= message.time).toSorted((a, b) => b.createdAt - a.createdAt);
  for (const { id } of newestFirst.slice(0, MAX_STORED_CANDIDATES)) {
    var _stack = [];
    try {
      const log = __using(_stack, await query.observeSession(id).catch(() => void 0));
      if (isSameMessage(log?.events[message.seq])) return id;
    } catch (_) {
      var _error = _, _hasError = true;
    } finally {
      __callDispose(_stack, _error, _hasError);
    }
  }
}

// js-shim/host/settings.ts
import path3 from "node:path";

// js-shim/host/profile.ts
import fs2 from "node:fs/promises";
import path2 from "node:path";

// glue:setup-glue
function createGlue() {
  let wasm_bindgen = (function(exports) {
    let script_src;
    if (typeof document !== "undefined" && document.currentScript !== null) {
      script_src = new URL(document.currentScript.src, location.href).toString();
    }
    function addFallbackPresetRow(text) {
      let deferred3_0;
      let deferred3_1;
      try {
        const ptr0 = passStringToWasm0(text, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
        const len0 = WASM_VECTOR_LEN;
        const ret = wasm.addFallbackPresetRow(ptr0, len0);
        var ptr2 = ret[0];
        var len2 = ret[1];
        if (ret[3]) {
          ptr2 = 0;
          len2 = 0;
          throw takeFromExternrefTable0(ret[2]);
        }
        deferred3_0 = ptr2;
        deferred3_1 = len2;
        return getStringFromWasm0(ptr2, len2);
      } finally {
        wasm.__wbindgen_free(deferred3_0, deferred3_1, 1);
      }
    }
    exports.addFallbackPresetRow = addFallbackPresetRow;
    function install_panic_hook() {
      wasm.install_panic_hook();
    }
    exports.install_panic_hook = install_panic_hook;
    function runCli(cli_arguments, handler) {
      const ret = wasm.runCli(cli_arguments, handler);
      if (ret[2]) {
        throw takeFromExternrefTable0(ret[1]);
      }
      return ret[0];
    }
    exports.runCli = runCli;
    function saveSettings2(request) {
      const ret = wasm.saveSettings(request);
      if (ret[2]) {
        throw takeFromExternrefTable0(ret[1]);
      }
      return takeFromExternrefTable0(ret[0]);
    }
    exports.saveSettings = saveSettings2;
    function __wbg_get_imports() {
      const import0 = {
        __proto__: null,
        __wbg_Error_02b8ce375795f720: function(arg0, arg1) {
          const ret = Error(getStringFromWasm0(arg0, arg1));
          return ret;
        },
        __wbg_Number_6570ac8c87e3ba49: function(arg0) {
          const ret = Number(arg0);
          return ret;
        },
        __wbg_String_8564e559799eccda: function(arg0, arg1) {
          const ret = String(arg1);
          const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
          const len1 = WASM_VECTOR_LEN;
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
        },
        __wbg___wbindgen_bigint_get_as_i64_7b5a0b7aef57e519: function(arg0, arg1) {
          const v = arg1;
          const ret = typeof v === "bigint" ? v : void 0;
          getDataViewMemory0().setBigInt64((arg0 >>> 0) + 8 * 1, isLikeNone(ret) ? BigInt(0) : ret, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, !isLikeNone(ret), true);
        },
        __wbg___wbindgen_boolean_get_7667a6a5929bff55: function(arg0) {
          const v = arg0;
          const ret = typeof v === "boolean" ? v : void 0;
          return isLikeNone(ret) ? 16777215 : ret ? 1 : 0;
        },
        __wbg___wbindgen_debug_string_ad5ded44070a42e5: function(arg0, arg1) {
          const ret = debugString(arg1);
          const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
          const len1 = WASM_VECTOR_LEN;
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
        },
        __wbg___wbindgen_in_0106b6095ecd49ed: function(arg0, arg1) {
          const ret = arg0 in arg1;
          return ret;
        },
        __wbg___wbindgen_is_bigint_ea1709d474307aac: function(arg0) {
          const ret = typeof arg0 === "bigint";
          return ret;
        },
        __wbg___wbindgen_is_function_93e4d34929e77742: function(arg0) {
          const ret = typeof arg0 === "function";
          return ret;
        },
        __wbg___wbindgen_is_object_ed9799f5886d009e: function(arg0) {
          const val = arg0;
          const ret = typeof val === "object" && val !== null;
          return ret;
        },
        __wbg___wbindgen_is_string_df954406dca35efb: function(arg0) {
          const ret = typeof arg0 === "string";
          return ret;
        },
        __wbg___wbindgen_is_undefined_0f0b54445780118d: function(arg0) {
          const ret = arg0 === void 0;
          return ret;
        },
        __wbg___wbindgen_jsval_eq_67eb25cbb781e9ab: function(arg0, arg1) {
          const ret = arg0 === arg1;
          return ret;
        },
        __wbg___wbindgen_jsval_loose_eq_8058a41db59058e6: function(arg0, arg1) {
          const ret = arg0 == arg1;
          return ret;
        },
        __wbg___wbindgen_number_get_07fa39051e7de697: function(arg0, arg1) {
          const obj = arg1;
          const ret = typeof obj === "number" ? obj : void 0;
          getDataViewMemory0().setFloat64((arg0 >>> 0) + 8 * 1, isLikeNone(ret) ? 0 : ret, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, !isLikeNone(ret), true);
        },
        __wbg___wbindgen_string_get_034cf9622094c65b: function(arg0, arg1) {
          const obj = arg1;
          const ret = typeof obj === "string" ? obj : void 0;
          var ptr1 = isLikeNone(ret) ? 0 : passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
          var len1 = WASM_VECTOR_LEN;
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
        },
        __wbg___wbindgen_throw_5fdf39e2e70b75b3: function(arg0, arg1) {
          throw new Error(getStringFromWasm0(arg0, arg1));
        },
        __wbg_call_4073268fc3103920: function() {
          return handleError(function(arg0, arg1) {
            const ret = arg0.call(arg1);
            return ret;
          }, arguments);
        },
        __wbg_done_21a969b4bf5772fb: function(arg0) {
          const ret = arg0.done;
          return ret;
        },
        __wbg_entries_63e0d256603b0ad6: function(arg0) {
          const ret = Object.entries(arg0);
          return ret;
        },
        __wbg_get_3725b6c1ab262b60: function() {
          return handleError(function(arg0, arg1) {
            const ret = Reflect.get(arg0, arg1);
            return ret;
          }, arguments);
        },
        __wbg_get_3cff25fa59904b7a: function(arg0, arg1) {
          const ret = arg0[arg1 >>> 0];
          return ret;
        },
        __wbg_get_unchecked_c433d9bd21adda30: function(arg0, arg1) {
          const ret = arg0[arg1 >>> 0];
          return ret;
        },
        __wbg_get_with_ref_key_fc601247060b7204: function(arg0, arg1) {
          const ret = arg0[arg1];
          return ret;
        },
        __wbg_handleRequest_db13a39570294eb7: function(arg0, arg1) {
          const ret = arg0.handleRequest(arg1);
          return ret;
        },
        __wbg_instanceof_ArrayBuffer_401a52be8adfc044: function(arg0) {
          let result;
          try {
            result = arg0 instanceof ArrayBuffer;
          } catch (_) {
            result = false;
          }
          const ret = result;
          return ret;
        },
        __wbg_instanceof_Map_de06b8b9d80efd7e: function(arg0) {
          let result;
          try {
            result = arg0 instanceof Map;
          } catch (_) {
            result = false;
          }
          const ret = result;
          return ret;
        },
        __wbg_instanceof_Uint8Array_12e63a09294277d5: function(arg0) {
          let result;
          try {
            result = arg0 instanceof Uint8Array;
          } catch (_) {
            result = false;
          }
          const ret = result;
          return ret;
        },
        __wbg_isArray_be604e9114d2452d: function(arg0) {
          const ret = Array.isArray(arg0);
          return ret;
        },
        __wbg_isSafeInteger_8b0b3a47d09f29c7: function(arg0) {
          const ret = Number.isSafeInteger(arg0);
          return ret;
        },
        __wbg_iterator_216612e736f8115d: function() {
          const ret = Symbol.iterator;
          return ret;
        },
        __wbg_length_3ab5ad809ab3438d: function(arg0) {
          const ret = arg0.length;
          return ret;
        },
        __wbg_length_6113f018ede03ea4: function(arg0) {
          const ret = arg0.length;
          return ret;
        },
        __wbg_new_5171a2fe04949f0c: function(arg0) {
          const ret = new Uint8Array(arg0);
          return ret;
        },
        __wbg_new_5c129466051b228f: function() {
          const ret = new Object();
          return ret;
        },
        __wbg_new_60348465cee0d6ac: function() {
          const ret = new Array();
          return ret;
        },
        __wbg_next_36e14f37bad54402: function() {
          return handleError(function(arg0) {
            const ret = arg0.next();
            return ret;
          }, arguments);
        },
        __wbg_next_dd439279f17ec83f: function(arg0) {
          const ret = arg0.next;
          return ret;
        },
        __wbg_prototypesetcall_b166d12b7c89fd45: function(arg0, arg1, arg2) {
          Uint8Array.prototype.set.call(getArrayU8FromWasm0(arg0, arg1), arg2);
        },
        __wbg_set_8d34fee8070a4c9f: function(arg0, arg1, arg2) {
          arg0[arg1 >>> 0] = arg2;
        },
        __wbg_set_e4b9a833d288759a: function(arg0, arg1, arg2) {
          arg0[arg1] = arg2;
        },
        __wbg_value_f345d42ca4540d36: function(arg0) {
          const ret = arg0.value;
          return ret;
        },
        __wbindgen_generic_0000000000000001: function(arg0) {
          const ret = arg0;
          return ret;
        },
        __wbindgen_generic_0000000000000002: function(arg0) {
          const ret = arg0;
          return ret;
        },
        __wbindgen_generic_0000000000000003: function(arg0, arg1) {
          const ret = getStringFromWasm0(arg0, arg1);
          return ret;
        },
        __wbindgen_generic_0000000000000004: function(arg0) {
          const ret = BigInt.asUintN(64, arg0);
          return ret;
        },
        __wbindgen_init_externref_table: function() {
          const table = wasm.__wbindgen_externrefs;
          table.set(0, void 0);
          table.set(1024, void 0);
          table.set(1025, null);
          table.set(1026, true);
          table.set(1027, false);
        }
      };
      return {
        __proto__: null,
        "./core_bg.js": import0
      };
    }
    function addToExternrefTable0(obj) {
      const idx = wasm.__externref_table_alloc();
      wasm.__wbindgen_externrefs.set(idx, obj);
      return idx;
    }
    function debugString(val) {
      switch (typeof val) {
        // primitive types
        case "number":
        case "boolean":
        case "undefined":
          return `${val}`;
        case "string":
          return JSON.stringify(val);
        case "bigint":
          return `${val}n`;
        case "symbol":
          return val.description !== void 0 ? `Symbol(${val.description})` : "Symbol";
        case "function":
          return typeof val.name === "string" && val.name !== "" ? `Function(${val.name})` : "Function";
        case "object": {
          if (val === null) {
            return "null";
          }
          if (Array.isArray(val)) {
            return "[" + Array.from(val, debugString).join(", ") + "]";
          }
          if (val instanceof Error) {
            return `${val.name}: ${val.message}
${val.stack}`;
          }
          const toStringOutput = toString.call(val);
          const className = /\[object ([^\]]+)\]/.exec(toStringOutput)?.[1];
          if (className === void 0) {
            return toStringOutput;
          }
          if (className === "Object") {
            try {
              return "Object(" + JSON.stringify(val) + ")";
            } catch (_) {
              return "Object";
            }
          }
          return className;
        }
      }
    }
    function getArrayU8FromWasm0(ptr, len) {
      ptr = ptr >>> 0;
      return getUint8ArrayMemory0().subarray(ptr / 1, ptr / 1 + len);
    }
    let cachedDataViewMemory0 = null;
    function getDataViewMemory0() {
      if (cachedDataViewMemory0 === null || cachedDataViewMemory0.buffer.detached === true || cachedDataViewMemory0.buffer.detached === void 0 && cachedDataViewMemory0.buffer !== wasm.memory.buffer) {
        cachedDataViewMemory0 = new DataView(wasm.memory.buffer);
      }
      return cachedDataViewMemory0;
    }
    function getStringFromWasm0(ptr, len) {
      ptr = ptr >>> 0;
      if (len <= 12) {
        const mem = getUint8ArrayMemory0();
        const end = ptr + len;
        let str = "";
        let i = ptr;
        for (; i + 4 <= end; i += 4) {
          const a = mem[i], b = mem[i + 1], c = mem[i + 2], d = mem[i + 3];
          if ((a | b | c | d) > 127) break;
          str += String.fromCharCode(a, b, c, d);
        }
        for (; i < end; i++) {
          if (mem[i] > 127) break;
          str += String.fromCharCode(mem[i]);
        }
        if (i === end) return str;
      }
      return decodeText(getUint8ArrayMemory0().subarray(ptr, ptr + len));
    }
    let cachedUint8ArrayMemory0 = null;
    function getUint8ArrayMemory0() {
      if (cachedUint8ArrayMemory0 === null || cachedUint8ArrayMemory0.byteLength === 0) {
        cachedUint8ArrayMemory0 = new Uint8Array(wasm.memory.buffer);
      }
      return cachedUint8ArrayMemory0;
    }
    function handleError(f, args) {
      try {
        return f.apply(this, args);
      } catch (e) {
        const idx = addToExternrefTable0(e);
        wasm.__wbindgen_exn_store(idx);
        return null;
      }
    }
    function isLikeNone(x) {
      return x === void 0 || x === null;
    }
    function passStringToWasm0(arg, malloc, realloc) {
      if (realloc === void 0) {
        const buf = cachedTextEncoder.encode(arg);
        const ptr2 = malloc(buf.length, 1) >>> 0;
        getUint8ArrayMemory0().subarray(ptr2, ptr2 + buf.length).set(buf);
        WASM_VECTOR_LEN = buf.length;
        return ptr2;
      }
      let len = arg.length;
      let ptr = malloc(len, 1) >>> 0;
      const mem = getUint8ArrayMemory0();
      let offset = 0;
      for (; offset < len; offset++) {
        const code = arg.charCodeAt(offset);
        if (code > 127 || len > 128) break;
        mem[ptr + offset] = code;
      }
      if (offset !== len) {
        if (offset !== 0) {
          arg = arg.slice(offset);
        }
        ptr = realloc(ptr, len, len = offset + arg.length * 3, 1) >>> 0;
        const view = getUint8ArrayMemory0().subarray(ptr + offset, ptr + len);
        const ret = cachedTextEncoder.encodeInto(arg, view);
        offset += ret.written;
        ptr = realloc(ptr, len, offset, 1) >>> 0;
      }
      WASM_VECTOR_LEN = offset;
      return ptr;
    }
    function takeFromExternrefTable0(idx) {
      const value = wasm.__wbindgen_externrefs.get(idx);
      wasm.__externref_table_dealloc(idx);
      return value;
    }
    let cachedTextDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
    cachedTextDecoder.decode();
    function decodeText(bytes) {
      return cachedTextDecoder.decode(bytes);
    }
    const cachedTextEncoder = new TextEncoder();
    if (!("encodeInto" in cachedTextEncoder)) {
      cachedTextEncoder.encodeInto = function(arg, view) {
        const buf = cachedTextEncoder.encode(arg);
        view.set(buf);
        return {
          read: arg.length,
          written: buf.length
        };
      };
    }
    let WASM_VECTOR_LEN = 0;
    let wasmModule, wasmInstance, wasm;
    function __wbg_finalize_init(instance, module) {
      wasmInstance = instance;
      wasm = instance.exports;
      wasmModule = module;
      cachedDataViewMemory0 = null;
      cachedUint8ArrayMemory0 = null;
      wasm.__wbindgen_start();
      return wasm;
    }
    async function __wbg_load(module, imports) {
      if (typeof Response === "function" && module instanceof Response) {
        if (!module.ok) {
          throw new Error(`failed to fetch Wasm: ${module.status} ${module.statusText} fetching '${module.url}'`);
        }
        if (typeof WebAssembly.instantiateStreaming === "function") {
          try {
            return await WebAssembly.instantiateStreaming(module, imports);
          } catch (e) {
            const validResponse = expectedResponseType(module.type);
            if (validResponse && module.headers.get("Content-Type") !== "application/wasm") {
              console.warn("`WebAssembly.instantiateStreaming` failed because your server does not serve Wasm with `application/wasm` MIME type. Falling back to `WebAssembly.instantiate` which is slower. Original error:\n", e);
            } else {
              throw e;
            }
          }
        }
        const bytes = await module.arrayBuffer();
        return await WebAssembly.instantiate(bytes, imports);
      } else {
        const instance = await WebAssembly.instantiate(module, imports);
        if (instance instanceof WebAssembly.Instance) {
          return { instance, module };
        } else {
          return instance;
        }
      }
      function expectedResponseType(type) {
        switch (type) {
          case "basic":
          case "cors":
          case "default":
            return true;
        }
        return false;
      }
    }
    function initSync(module) {
      if (wasm !== void 0) return wasm;
      if (module !== void 0) {
        if (Object.getPrototypeOf(module) === Object.prototype) {
          ({ module } = module);
        } else {
          console.warn("using deprecated parameters for `initSync()`; pass a single object instead");
        }
      }
      const imports = __wbg_get_imports();
      if (!(module instanceof WebAssembly.Module)) {
        module = new WebAssembly.Module(module);
      }
      const instance = new WebAssembly.Instance(module, imports);
      return __wbg_finalize_init(instance, module);
    }
    let __wbg_init_promise;
    async function __wbg_init(module_or_path) {
      if (wasm !== void 0) return wasm;
      if (__wbg_init_promise === void 0) {
        __wbg_init_promise = __wbg_init_once(module_or_path);
        __wbg_init_promise.catch(() => {
          __wbg_init_promise = void 0;
        });
      }
      return __wbg_init_promise;
    }
    async function __wbg_init_once(module_or_path) {
      if (module_or_path !== void 0) {
        if (Object.getPrototypeOf(module_or_path) === Object.prototype) {
          ({ module_or_path } = module_or_path);
        } else {
          console.warn("using deprecated parameters for the initialization function; pass a single object instead");
        }
      }
      if (module_or_path === void 0 && script_src !== void 0) {
        module_or_path = script_src.replace(/\.js$/, "_bg.wasm");
      }
      const imports = __wbg_get_imports();
      if (typeof module_or_path === "string" || typeof Request === "function" && module_or_path instanceof Request || typeof URL === "function" && module_or_path instanceof URL) {
        module_or_path = fetch(module_or_path);
      }
      const { instance, module } = await __wbg_load(await module_or_path, imports);
      return __wbg_finalize_init(instance, module);
    }
    return Object.assign(__wbg_init, { initSync }, exports);
  })({ __proto__: null });
  return wasm_bindgen;
}

// js-shim/wasm.ts
import { readFile } from "node:fs/promises";
async function compileWasm(fileName, createGlue3) {
  const module = await WebAssembly.compile(await readFile(new URL(fileName, import.meta.url)));
  return () => {
    const exports = createGlue3();
    exports.initSync({ module });
    return exports;
  };
}

// js-shim/host/profile.ts
var setupModule;
var readFileOrEmpty = (filePath) => fs2.readFile(filePath, "utf8").catch((error) => error.code === "ENOENT" ? "" : Promise.reject(error));
async function writePrivateFile(filePath, text) {
  const { writeFileAtomic } = await import("@deepseek-ai/dsh-atomic-write");
  await writeFileAtomic(await fs2.realpath(filePath).catch(() => filePath), text, { mode: 384 });
}
async function editPatchFile(ctx, edit) {
  const hmr = requireService(ctx, "hmr");
  const { dir, patchPath } = requireService(ctx, "profileContext");
  const { withFileLock } = await import("@deepseek-ai/dsh-atomic-write");
  setupModule ??= compileWasm("./setup.wasm", createGlue);
  const instantiate2 = await setupModule;
  return hmr.runExclusive(
    () => withFileLock(path2.join(dir, "package.json"), async () => {
      await hmr.reconcileProfile();
      const originalText = await readFileOrEmpty(patchPath);
      const result = edit(instantiate2(), originalText);
      if (result.text === originalText) return result;
      await writePrivateFile(patchPath, result.text);
      await hmr.reconcileProfile().catch(async (error) => {
        await writePrivateFile(patchPath, originalText);
        throw error;
      });
      return result;
    })
  );
}

// js-shim/host/settings.ts
async function readSettings(ctx, core, getActiveConfig, lang) {
  const { loadOptionalPatches } = await import("@deepseek-ai/dsh-app-boot");
  const profile = requireService(ctx, "profileContext");
  const { patchPath, home } = profile;
  const toolNames = listAgents(ctx).flatMap(
    ({ session }) => session.requestHeader?.()?.tools?.map(({ name: name2 }) => name2) ?? []
  );
  const settings = {
    ...core.validateConfig(getActiveConfig(), lang),
    fileError: null,
    isOverridden: false,
    toolNames: [...new Set(toolNames)]
  };
  const readRows = (filePath) => {
    try {
      return loadOptionalPatches("dsh", filePath) ?? [];
    } catch (error) {
      const [firstLine = ""] = error.message.split("\n");
      settings.fileError = { path: filePath, reason: firstLine.split(filePath).at(-1)?.replace(/^:? /, "") ?? "" };
      return [];
    }
  };
  const rowSummaries = readRows(patchPath).map(
    ({ id, config }) => config === void 0 ? {} : { id: String(id), config: true }
  );
  const reason = core.describeMisnamedRow(rowSummaries, lang);
  if (reason) settings.fileError = { path: patchPath, reason };
  const overridingRows = [...readRows(path3.join(home, "cordis.patch.yml")), ...listOverlayRows(profile, readRows)];
  return { ...settings, isOverridden: overridingRows.some((row) => row.id === "advisor" && row.config !== void 0) };
}
async function saveSettings(ctx, getActiveConfig, edits, lang) {
  const { editErrors } = await editPatchFile(
    ctx,
    (editor, text) => editor.saveSettings({ text, activeConfig: getActiveConfig(), edits, lang })
  );
  return editErrors;
}

// js-shim/host/remote.ts
function reduceActivityState(state, event) {
  const { seq } = event;
  switch (event.type) {
    case "turn/start":
    case "turn/end":
      return { seq, turn: event.type === "turn/start", command: null, blank: null };
    case "command/run":
      return { ...state, seq, command: event.data.name };
    case "command/done": {
      const { kind, text = "" } = event.data;
      const shouldDisplayOutput = state.command === "advisor" || state.command === "advisor-manual" && kind === "error";
      return {
        ...state,
        seq,
        command: null,
        blank: state.blank && (shouldDisplayOutput ? { answer: { kind, text } } : {})
      };
    }
    case "agent-preset/selected":
      return { ...state, seq };
    default:
      return state;
  }
}
var sanitizeRoute = ({ provider, model, effort }) => ({
  provider: String(provider),
  model: String(model),
  effort: effort ? String(effort) : void 0
});
function registerRemoteService(rootCtx, registry, getActiveConfig) {
  rootCtx.inject(["connection", "sessionProjections"], async (ctx) => {
    const passthroughSchema = { parse: (value) => value };
    ctx.sessionProjections.register({
      key: "advisorPulse",
      stateVersion: 2,
      stateSchema: passthroughSchema,
      init: () => ({ seq: 0, turn: false, command: null, blank: {} }),
      apply: reduceActivityState,
      wire: { viewSchema: passthroughSchema, view: (state) => state }
    });
    const { Remote, TypertRemoteService } = await import("@deepseek-ai/dsh-typert-protocol");
    class AdvisorService extends TypertRemoteService {
      constructor() {
        super(ctx, "advisor");
        for (const name2 of ["watch", "act", "models", "probe", "settings", "save"]) {
          Remote(name2)(void 0, { name: name2, addInitializer: (initializer) => initializer.call(this) });
        }
      }
      watch(agent, knownRevision, lang, signal) {
        if (knownRevision === null) recordSessionView(agent.session);
        const revision = typeof knownRevision === "number" ? knownRevision >>> 0 : null;
        return registry.getOrCreateBridge(agent).callHook({ watchView: { knownRevision: revision, lang: String(lang) } }, signal);
      }
      act(agent, id, action) {
        return registry.getOrCreateBridge(agent).callHook({ applyAction: { adviceId: String(id), action } });
      }
      models(workingModel) {
        return registry.sessionlessBridge.callHook({
          listModels: { workingModel: workingModel && sanitizeRoute(workingModel) }
        });
      }
      probe(route, lang, signal) {
        return registry.sessionlessBridge.callHook(
          { testConnection: { route: sanitizeRoute(route), lang: String(lang) } },
          signal
        );
      }
      settings(lang) {
        return readSettings(ctx, registry.core, getActiveConfig, String(lang));
      }
      save(edits, lang) {
        return saveSettings(ctx, getActiveConfig, edits, String(lang));
      }
    }
    void new AdvisorService();
  });
}

// js-shim/language.ts
function getSystemLanguage() {
  return process.env.LC_ALL || process.env.LANG || Intl.DateTimeFormat().resolvedOptions().locale;
}

// glue:core-glue
function createGlue2() {
  let wasm_bindgen = (function(exports) {
    let script_src;
    if (typeof document !== "undefined" && document.currentScript !== null) {
      script_src = new URL(document.currentScript.src, location.href).toString();
    }
    class Core2 {
      __destroy_into_raw() {
        const ptr = this.__wbg_ptr;
        this.__wbg_ptr = 0;
        CoreFinalization.unregister(this);
        return ptr;
      }
      free() {
        const ptr = this.__destroy_into_raw();
        wasm.__wbg_core_free(ptr, 0);
      }
      /**
       * Applies `host_config`, a `HostConfig`, and returns a `ConfigUpdate`.
       * @param {any} host_config
       * @returns {any}
       */
      applyConfig(host_config) {
        const ret = wasm.core_applyConfig(this.__wbg_ptr, host_config);
        if (ret[2]) {
          throw takeFromExternrefTable0(ret[1]);
        }
        return takeFromExternrefTable0(ret[0]);
      }
      /**
       * Handles `event`, an `Event`, and returns an `Effect[]`. If `event` cannot be deserialized, returns the error
       * message and changes no state.
       * @param {number} session_id
       * @param {number} now_ms
       * @param {any} event
       * @returns {any}
       */
      handleEvent(session_id, now_ms, event) {
        const ret = wasm.core_handleEvent(this.__wbg_ptr, session_id, now_ms, event);
        if (ret[2]) {
          throw takeFromExternrefTable0(ret[1]);
        }
        return takeFromExternrefTable0(ret[0]);
      }
      constructor() {
        const ret = wasm.core_new();
        this.__wbg_ptr = ret;
        CoreFinalization.register(this, this.__wbg_ptr, this);
        return this;
      }
    }
    if (Symbol.dispose) Core2.prototype[Symbol.dispose] = Core2.prototype.free;
    exports.Core = Core2;
    function describeMisnamedRow(rows, lang) {
      const ptr0 = passStringToWasm0(lang, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len0 = WASM_VECTOR_LEN;
      const ret = wasm.describeMisnamedRow(rows, ptr0, len0);
      if (ret[3]) {
        throw takeFromExternrefTable0(ret[2]);
      }
      let v2;
      if (ret[0] !== 0) {
        v2 = getStringFromWasm0(ret[0], ret[1]);
        wasm.__wbindgen_free(ret[0], ret[1] * 1, 1);
      }
      return v2;
    }
    exports.describeMisnamedRow = describeMisnamedRow;
    function install_panic_hook() {
      wasm.install_panic_hook();
    }
    exports.install_panic_hook = install_panic_hook;
    function validateConfig(config, lang) {
      const ptr0 = passStringToWasm0(lang, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
      const len0 = WASM_VECTOR_LEN;
      const ret = wasm.validateConfig(config, ptr0, len0);
      if (ret[2]) {
        throw takeFromExternrefTable0(ret[1]);
      }
      return takeFromExternrefTable0(ret[0]);
    }
    exports.validateConfig = validateConfig;
    function __wbg_get_imports() {
      const import0 = {
        __proto__: null,
        __wbg_Error_02b8ce375795f720: function(arg0, arg1) {
          const ret = Error(getStringFromWasm0(arg0, arg1));
          return ret;
        },
        __wbg_Number_6570ac8c87e3ba49: function(arg0) {
          const ret = Number(arg0);
          return ret;
        },
        __wbg_String_8564e559799eccda: function(arg0, arg1) {
          const ret = String(arg1);
          const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
          const len1 = WASM_VECTOR_LEN;
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
        },
        __wbg___wbindgen_bigint_get_as_i64_7b5a0b7aef57e519: function(arg0, arg1) {
          const v = arg1;
          const ret = typeof v === "bigint" ? v : void 0;
          getDataViewMemory0().setBigInt64((arg0 >>> 0) + 8 * 1, isLikeNone(ret) ? BigInt(0) : ret, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, !isLikeNone(ret), true);
        },
        __wbg___wbindgen_boolean_get_7667a6a5929bff55: function(arg0) {
          const v = arg0;
          const ret = typeof v === "boolean" ? v : void 0;
          return isLikeNone(ret) ? 16777215 : ret ? 1 : 0;
        },
        __wbg___wbindgen_debug_string_ad5ded44070a42e5: function(arg0, arg1) {
          const ret = debugString(arg1);
          const ptr1 = passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
          const len1 = WASM_VECTOR_LEN;
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
        },
        __wbg___wbindgen_in_0106b6095ecd49ed: function(arg0, arg1) {
          const ret = arg0 in arg1;
          return ret;
        },
        __wbg___wbindgen_is_bigint_ea1709d474307aac: function(arg0) {
          const ret = typeof arg0 === "bigint";
          return ret;
        },
        __wbg___wbindgen_is_function_93e4d34929e77742: function(arg0) {
          const ret = typeof arg0 === "function";
          return ret;
        },
        __wbg___wbindgen_is_object_ed9799f5886d009e: function(arg0) {
          const val = arg0;
          const ret = typeof val === "object" && val !== null;
          return ret;
        },
        __wbg___wbindgen_is_string_df954406dca35efb: function(arg0) {
          const ret = typeof arg0 === "string";
          return ret;
        },
        __wbg___wbindgen_is_undefined_0f0b54445780118d: function(arg0) {
          const ret = arg0 === void 0;
          return ret;
        },
        __wbg___wbindgen_jsval_eq_67eb25cbb781e9ab: function(arg0, arg1) {
          const ret = arg0 === arg1;
          return ret;
        },
        __wbg___wbindgen_jsval_loose_eq_8058a41db59058e6: function(arg0, arg1) {
          const ret = arg0 == arg1;
          return ret;
        },
        __wbg___wbindgen_number_get_07fa39051e7de697: function(arg0, arg1) {
          const obj = arg1;
          const ret = typeof obj === "number" ? obj : void 0;
          getDataViewMemory0().setFloat64((arg0 >>> 0) + 8 * 1, isLikeNone(ret) ? 0 : ret, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, !isLikeNone(ret), true);
        },
        __wbg___wbindgen_string_get_034cf9622094c65b: function(arg0, arg1) {
          const obj = arg1;
          const ret = typeof obj === "string" ? obj : void 0;
          var ptr1 = isLikeNone(ret) ? 0 : passStringToWasm0(ret, wasm.__wbindgen_malloc, wasm.__wbindgen_realloc);
          var len1 = WASM_VECTOR_LEN;
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 1, len1, true);
          getDataViewMemory0().setInt32((arg0 >>> 0) + 4 * 0, ptr1, true);
        },
        __wbg___wbindgen_throw_5fdf39e2e70b75b3: function(arg0, arg1) {
          throw new Error(getStringFromWasm0(arg0, arg1));
        },
        __wbg_call_4073268fc3103920: function() {
          return handleError(function(arg0, arg1) {
            const ret = arg0.call(arg1);
            return ret;
          }, arguments);
        },
        __wbg_done_21a969b4bf5772fb: function(arg0) {
          const ret = arg0.done;
          return ret;
        },
        __wbg_entries_63e0d256603b0ad6: function(arg0) {
          const ret = Object.entries(arg0);
          return ret;
        },
        __wbg_get_3725b6c1ab262b60: function() {
          return handleError(function(arg0, arg1) {
            const ret = Reflect.get(arg0, arg1);
            return ret;
          }, arguments);
        },
        __wbg_get_3cff25fa59904b7a: function(arg0, arg1) {
          const ret = arg0[arg1 >>> 0];
          return ret;
        },
        __wbg_get_unchecked_c433d9bd21adda30: function(arg0, arg1) {
          const ret = arg0[arg1 >>> 0];
          return ret;
        },
        __wbg_get_with_ref_key_fc601247060b7204: function(arg0, arg1) {
          const ret = arg0[arg1];
          return ret;
        },
        __wbg_instanceof_ArrayBuffer_401a52be8adfc044: function(arg0) {
          let result;
          try {
            result = arg0 instanceof ArrayBuffer;
          } catch (_) {
            result = false;
          }
          const ret = result;
          return ret;
        },
        __wbg_instanceof_Map_de06b8b9d80efd7e: function(arg0) {
          let result;
          try {
            result = arg0 instanceof Map;
          } catch (_) {
            result = false;
          }
          const ret = result;
          return ret;
        },
        __wbg_instanceof_Uint8Array_12e63a09294277d5: function(arg0) {
          let result;
          try {
            result = arg0 instanceof Uint8Array;
          } catch (_) {
            result = false;
          }
          const ret = result;
          return ret;
        },
        __wbg_isArray_be604e9114d2452d: function(arg0) {
          const ret = Array.isArray(arg0);
          return ret;
        },
        __wbg_isSafeInteger_8b0b3a47d09f29c7: function(arg0) {
          const ret = Number.isSafeInteger(arg0);
          return ret;
        },
        __wbg_iterator_216612e736f8115d: function() {
          const ret = Symbol.iterator;
          return ret;
        },
        __wbg_length_3ab5ad809ab3438d: function(arg0) {
          const ret = arg0.length;
          return ret;
        },
        __wbg_length_6113f018ede03ea4: function(arg0) {
          const ret = arg0.length;
          return ret;
        },
        __wbg_new_5171a2fe04949f0c: function(arg0) {
          const ret = new Uint8Array(arg0);
          return ret;
        },
        __wbg_new_5c129466051b228f: function() {
          const ret = new Object();
          return ret;
        },
        __wbg_new_60348465cee0d6ac: function() {
          const ret = new Array();
          return ret;
        },
        __wbg_new_66f64a9593eec818: function() {
          const ret = /* @__PURE__ */ new Map();
          return ret;
        },
        __wbg_next_36e14f37bad54402: function() {
          return handleError(function(arg0) {
            const ret = arg0.next();
            return ret;
          }, arguments);
        },
        __wbg_next_dd439279f17ec83f: function(arg0) {
          const ret = arg0.next;
          return ret;
        },
        __wbg_prototypesetcall_b166d12b7c89fd45: function(arg0, arg1, arg2) {
          Uint8Array.prototype.set.call(getArrayU8FromWasm0(arg0, arg1), arg2);
        },
        __wbg_set_8d34fee8070a4c9f: function(arg0, arg1, arg2) {
          arg0[arg1 >>> 0] = arg2;
        },
        __wbg_set_e4b9a833d288759a: function(arg0, arg1, arg2) {
          arg0[arg1] = arg2;
        },
        __wbg_set_fbfeca143af45d8b: function(arg0, arg1, arg2) {
          const ret = arg0.set(arg1, arg2);
          return ret;
        },
        __wbg_value_f345d42ca4540d36: function(arg0) {
          const ret = arg0.value;
          return ret;
        },
        __wbindgen_generic_0000000000000001: function(arg0) {
          const ret = arg0;
          return ret;
        },
        __wbindgen_generic_0000000000000002: function(arg0) {
          const ret = arg0;
          return ret;
        },
        __wbindgen_generic_0000000000000003: function(arg0, arg1) {
          const ret = getStringFromWasm0(arg0, arg1);
          return ret;
        },
        __wbindgen_generic_0000000000000004: function(arg0) {
          const ret = BigInt.asUintN(64, arg0);
          return ret;
        },
        __wbindgen_init_externref_table: function() {
          const table = wasm.__wbindgen_externrefs;
          table.set(0, void 0);
          table.set(1024, void 0);
          table.set(1025, null);
          table.set(1026, true);
          table.set(1027, false);
        }
      };
      return {
        __proto__: null,
        "./core_bg.js": import0
      };
    }
    const CoreFinalization = typeof FinalizationRegistry === "undefined" ? { register: () => {
    }, unregister: () => {
    } } : new FinalizationRegistry((ptr) => wasm.__wbg_core_free(ptr, 1));
    function addToExternrefTable0(obj) {
      const idx = wasm.__externref_table_alloc();
      wasm.__wbindgen_externrefs.set(idx, obj);
      return idx;
    }
    function debugString(val) {
      switch (typeof val) {
        // primitive types
        case "number":
        case "boolean":
        case "undefined":
          return `${val}`;
        case "string":
          return JSON.stringify(val);
        case "bigint":
          return `${val}n`;
        case "symbol":
          return val.description !== void 0 ? `Symbol(${val.description})` : "Symbol";
        case "function":
          return typeof val.name === "string" && val.name !== "" ? `Function(${val.name})` : "Function";
        case "object": {
          if (val === null) {
            return "null";
          }
          if (Array.isArray(val)) {
            return "[" + Array.from(val, debugString).join(", ") + "]";
          }
          if (val instanceof Error) {
            return `${val.name}: ${val.message}
${val.stack}`;
          }
          const toStringOutput = toString.call(val);
          const className = /\[object ([^\]]+)\]/.exec(toStringOutput)?.[1];
          if (className === void 0) {
            return toStringOutput;
          }
          if (className === "Object") {
            try {
              return "Object(" + JSON.stringify(val) + ")";
            } catch (_) {
              return "Object";
            }
          }
          return className;
        }
      }
    }
    function getArrayU8FromWasm0(ptr, len) {
      ptr = ptr >>> 0;
      return getUint8ArrayMemory0().subarray(ptr / 1, ptr / 1 + len);
    }
    let cachedDataViewMemory0 = null;
    function getDataViewMemory0() {
      if (cachedDataViewMemory0 === null || cachedDataViewMemory0.buffer.detached === true || cachedDataViewMemory0.buffer.detached === void 0 && cachedDataViewMemory0.buffer !== wasm.memory.buffer) {
        cachedDataViewMemory0 = new DataView(wasm.memory.buffer);
      }
      return cachedDataViewMemory0;
    }
    function getStringFromWasm0(ptr, len) {
      ptr = ptr >>> 0;
      if (len <= 12) {
        const mem = getUint8ArrayMemory0();
        const end = ptr + len;
        let str = "";
        let i = ptr;
        for (; i + 4 <= end; i += 4) {
          const a = mem[i], b = mem[i + 1], c = mem[i + 2], d = mem[i + 3];
          if ((a | b | c | d) > 127) break;
          str += String.fromCharCode(a, b, c, d);
        }
        for (; i < end; i++) {
          if (mem[i] > 127) break;
          str += String.fromCharCode(mem[i]);
        }
        if (i === end) return str;
      }
      return decodeText(getUint8ArrayMemory0().subarray(ptr, ptr + len));
    }
    let cachedUint8ArrayMemory0 = null;
    function getUint8ArrayMemory0() {
      if (cachedUint8ArrayMemory0 === null || cachedUint8ArrayMemory0.byteLength === 0) {
        cachedUint8ArrayMemory0 = new Uint8Array(wasm.memory.buffer);
      }
      return cachedUint8ArrayMemory0;
    }
    function handleError(f, args) {
      try {
        return f.apply(this, args);
      } catch (e) {
        const idx = addToExternrefTable0(e);
        wasm.__wbindgen_exn_store(idx);
        return null;
      }
    }
    function isLikeNone(x) {
      return x === void 0 || x === null;
    }
    function passStringToWasm0(arg, malloc, realloc) {
      if (realloc === void 0) {
        const buf = cachedTextEncoder.encode(arg);
        const ptr2 = malloc(buf.length, 1) >>> 0;
        getUint8ArrayMemory0().subarray(ptr2, ptr2 + buf.length).set(buf);
        WASM_VECTOR_LEN = buf.length;
        return ptr2;
      }
      let len = arg.length;
      let ptr = malloc(len, 1) >>> 0;
      const mem = getUint8ArrayMemory0();
      let offset = 0;
      for (; offset < len; offset++) {
        const code = arg.charCodeAt(offset);
        if (code > 127 || len > 128) break;
        mem[ptr + offset] = code;
      }
      if (offset !== len) {
        if (offset !== 0) {
          arg = arg.slice(offset);
        }
        ptr = realloc(ptr, len, len = offset + arg.length * 3, 1) >>> 0;
        const view = getUint8ArrayMemory0().subarray(ptr + offset, ptr + len);
        const ret = cachedTextEncoder.encodeInto(arg, view);
        offset += ret.written;
        ptr = realloc(ptr, len, offset, 1) >>> 0;
      }
      WASM_VECTOR_LEN = offset;
      return ptr;
    }
    function takeFromExternrefTable0(idx) {
      const value = wasm.__wbindgen_externrefs.get(idx);
      wasm.__externref_table_dealloc(idx);
      return value;
    }
    let cachedTextDecoder = new TextDecoder("utf-8", { ignoreBOM: true });
    cachedTextDecoder.decode();
    function decodeText(bytes) {
      return cachedTextDecoder.decode(bytes);
    }
    const cachedTextEncoder = new TextEncoder();
    if (!("encodeInto" in cachedTextEncoder)) {
      cachedTextEncoder.encodeInto = function(arg, view) {
        const buf = cachedTextEncoder.encode(arg);
        view.set(buf);
        return {
          read: arg.length,
          written: buf.length
        };
      };
    }
    let WASM_VECTOR_LEN = 0;
    let wasmModule, wasmInstance, wasm;
    function __wbg_finalize_init(instance, module) {
      wasmInstance = instance;
      wasm = instance.exports;
      wasmModule = module;
      cachedDataViewMemory0 = null;
      cachedUint8ArrayMemory0 = null;
      wasm.__wbindgen_start();
      return wasm;
    }
    async function __wbg_load(module, imports) {
      if (typeof Response === "function" && module instanceof Response) {
        if (!module.ok) {
          throw new Error(`failed to fetch Wasm: ${module.status} ${module.statusText} fetching '${module.url}'`);
        }
        if (typeof WebAssembly.instantiateStreaming === "function") {
          try {
            return await WebAssembly.instantiateStreaming(module, imports);
          } catch (e) {
            const validResponse = expectedResponseType(module.type);
            if (validResponse && module.headers.get("Content-Type") !== "application/wasm") {
              console.warn("`WebAssembly.instantiateStreaming` failed because your server does not serve Wasm with `application/wasm` MIME type. Falling back to `WebAssembly.instantiate` which is slower. Original error:\n", e);
            } else {
              throw e;
            }
          }
        }
        const bytes = await module.arrayBuffer();
        return await WebAssembly.instantiate(bytes, imports);
      } else {
        const instance = await WebAssembly.instantiate(module, imports);
        if (instance instanceof WebAssembly.Instance) {
          return { instance, module };
        } else {
          return instance;
        }
      }
      function expectedResponseType(type) {
        switch (type) {
          case "basic":
          case "cors":
          case "default":
            return true;
        }
        return false;
      }
    }
    function initSync(module) {
      if (wasm !== void 0) return wasm;
      if (module !== void 0) {
        if (Object.getPrototypeOf(module) === Object.prototype) {
          ({ module } = module);
        } else {
          console.warn("using deprecated parameters for `initSync()`; pass a single object instead");
        }
      }
      const imports = __wbg_get_imports();
      if (!(module instanceof WebAssembly.Module)) {
        module = new WebAssembly.Module(module);
      }
      const instance = new WebAssembly.Instance(module, imports);
      return __wbg_finalize_init(instance, module);
    }
    let __wbg_init_promise;
    async function __wbg_init(module_or_path) {
      if (wasm !== void 0) return wasm;
      if (__wbg_init_promise === void 0) {
        __wbg_init_promise = __wbg_init_once(module_or_path);
        __wbg_init_promise.catch(() => {
          __wbg_init_promise = void 0;
        });
      }
      return __wbg_init_promise;
    }
    async function __wbg_init_once(module_or_path) {
      if (module_or_path !== void 0) {
        if (Object.getPrototypeOf(module_or_path) === Object.prototype) {
          ({ module_or_path } = module_or_path);
        } else {
          console.warn("using deprecated parameters for the initialization function; pass a single object instead");
        }
      }
      if (module_or_path === void 0 && script_src !== void 0) {
        module_or_path = script_src.replace(/\.js$/, "_bg.wasm");
      }
      const imports = __wbg_get_imports();
      if (typeof module_or_path === "string" || typeof Request === "function" && module_or_path instanceof Request || typeof URL === "function" && module_or_path instanceof URL) {
        module_or_path = fetch(module_or_path);
      }
      const { instance, module } = await __wbg_load(await module_or_path, imports);
      return __wbg_finalize_init(instance, module);
    }
    return Object.assign(__wbg_init, { initSync }, exports);
  })({ __proto__: null });
  return wasm_bindgen;
}

// js-shim/host/core.ts
var instantiate = await compileWasm("./core.wasm", createGlue2);
function createInstance() {
  const exports = instantiate();
  return { exports, engine: new exports.Core() };
}
var Core = class {
  #instance;
  #hostConfigJson = "";
  #onTrap;
  constructor(onTrap) {
    this.#onTrap = onTrap;
  }
  /** Returns `undefined` if `hostConfig` is unchanged or if the core traps. */
  applyConfig(hostConfig) {
    const json = JSON.stringify(hostConfig);
    if (json === this.#hostConfigJson) return;
    this.#hostConfigJson = json;
    return this.#catchTrap(() => {
      this.#instance ??= createInstance();
      return this.#instance.engine.applyConfig(JSON.parse(json));
    });
  }
  /** Returns the effects of `event`, an error message if it cannot be deserialized, or `undefined` after a trap. */
  handleEvent(sessionKey, event) {
    return this.#catchTrap(() => this.#getOrCreateInstance().engine.handleEvent(sessionKey, Date.now(), event));
  }
  validateConfig(config, lang) {
    const validatedConfig = this.#catchTrap(() => this.#getOrCreateInstance().exports.validateConfig(config, lang));
    if (!validatedConfig) throw new Error("the settings could not be checked");
    return validatedConfig;
  }
  describeMisnamedRow(rows, lang) {
    return this.#catchTrap(() => this.#getOrCreateInstance().exports.describeMisnamedRow(rows, lang));
  }
  #getOrCreateInstance() {
    if (this.#instance) return this.#instance;
    const instance = createInstance();
    instance.engine.applyConfig(JSON.parse(this.#hostConfigJson));
    this.#instance = instance;
    return instance;
  }
  #catchTrap(callCore) {
    try {
      return callCore();
    } catch (error) {
      this.#instance = void 0;
      this.#onTrap(error);
    }
  }
};

// js-shim/storage-domain.ts
import { createHash } from "node:crypto";
var getLedgerDomain = (sessionId) => `advisor_${createHash("sha256").update(sessionId).digest("hex").slice(0, 24)}`;

// js-shim/host/ledger.ts
var pendingOperations = /* @__PURE__ */ new Map();
function enqueueOperation(ctx, sessionId, operation) {
  const storage = ctx.get("storageDomain");
  const domainName = getLedgerDomain(sessionId);
  const runOperation = async () => {
    const tables = { ledger: { valueSchema: { parse: (value) => value } } };
    const domain = await storage?.open({ name: domainName, version: 1, layout: "per-record", tables });
    try {
      return domain && await operation(domain.table("ledger"));
    } finally {
      await domain?.close();
    }
  };
  const result = (pendingOperations.get(domainName) ?? Promise.resolve()).then(runOperation);
  const settled = result.catch(() => {
  }).then(() => {
    if (pendingOperations.get(domainName) === settled) pendingOperations.delete(domainName);
  });
  pendingOperations.set(domainName, settled);
  return result;
}
async function loadLedger(ctx, sessionId, key) {
  return await enqueueOperation(ctx, sessionId, (table) => table.get(key)) ?? null;
}
async function storeLedger(ctx, sessionId, key, record) {
  await enqueueOperation(ctx, sessionId, (table) => table.put(key, JSON.parse(record)));
}
async function flushLedgers() {
  await Promise.all(pendingOperations.values());
}

// js-shim/host/rows.ts
function listEnabledRows(ctx) {
  return [...ctx.get("loader")?.entries() ?? []].filter((entry) => !entry.disabled).map((entry) => entry.options);
}
function getRowConfig(row) {
  return Array.isArray(row?.config) ? void 0 : row?.config;
}
function listPackageNames(rows) {
  return (Array.isArray(rows) ? rows : []).flatMap(
    (row) => row && row.disabled !== true ? [String(row.name), ...listPackageNames(getRowConfig(row)?.plugins ?? row.config)] : []
  );
}
function getSelectedLanguage(rows) {
  const preference = getRowConfig(rows.find((row) => row.id === "locale"))?.preference;
  return typeof preference === "string" ? preference : null;
}

// js-shim/host/session-bridge.ts
import { setImmediate as yieldToHost, setTimeout as sleep } from "node:timers/promises";

// js-shim/host/agent.ts
function getAgentSetup(ctx, agent) {
  const { provider, model, reasoningEffort: effort } = agent?.session.requestHeader?.()?.config ?? agent?.options ?? {};
  return {
    preset: (agent && ctx.get("agentPresets")?.composedPreset(agent.ctx)) ?? null,
    workingModel: provider && model ? { provider, model, effort } : null
  };
}
function getActivity(ctx, agent) {
  const goal = ctx.get("goals")?.get(agent);
  const isSubagent = ({ session: { header } }) => header.origin === "subagent" && header.parentSession === agent.id;
  return {
    planMode: isInPlanMode(ctx, agent.session),
    goalActive: goal?.phase === "active" && goal.activation === "armed",
    subagentsRunning: listAgents(ctx).some((candidate) => isSubagent(candidate) && candidate.status !== "idle")
  };
}

// js-shim/host/filesystem.ts
import fs3 from "node:fs/promises";
import path4 from "node:path";
var MAX_CONCURRENT_OPERATIONS = 64;
async function mapWorkspacePaths(root, relativePaths, signal, operation) {
  const realRoot = await fs3.realpath(root);
  const canonicalChecks = /* @__PURE__ */ new Map([[realRoot, Promise.resolve(true)]]);
  const isCanonical = (directory) => {
    const check = canonicalChecks.get(directory) ?? fs3.realpath(directory).then((realPath) => path4.relative(realPath, directory) === "");
    canonicalChecks.set(directory, check);
    return check;
  };
  const processPath = async (relativePath, index) => {
    const absolutePath = path4.resolve(realRoot, relativePath);
    const isInsideRoot = absolutePath === realRoot || path4.join(absolutePath, path4.sep).startsWith(path4.join(realRoot, path4.sep));
    if (!isInsideRoot) return null;
    const directory = /(^|\/)$/.test(relativePath) ? absolutePath : path4.dirname(absolutePath);
    return await isCanonical(directory) ? operation(absolutePath, index) : null;
  };
  const results = [];
  for (let offset = 0; offset < relativePaths.length; offset += MAX_CONCURRENT_OPERATIONS) {
    signal.throwIfAborted();
    const batch = relativePaths.slice(offset, offset + MAX_CONCURRENT_OPERATIONS).map((relativePath, index) => processPath(relativePath, offset + index).catch(() => null));
    results.push(...await Promise.all(batch));
  }
  return results;
}
async function listDirectories(root, paths, maxEntries, signal) {
  const listDirectory = async (directory) => {
    const entries = [];
    for await (const entry of await fs3.opendir(directory, { bufferSize: 256 })) {
      entries.push({ name: entry.name, isDirectory: entry.isDirectory() });
      if (entries.length > maxEntries) return null;
    }
    return entries;
  };
  return { directories: await mapWorkspacePaths(root, paths, signal, listDirectory) };
}
async function statFiles(root, paths, signal) {
  const statFile = async (filePath) => {
    const stats = await fs3.lstat(filePath);
    const isSymlink = stats.isSymbolicLink();
    if (!stats.isFile() && !isSymlink) return null;
    const { size, mtimeMs, ctimeMs } = stats;
    return { size, isSymlink, modifiedAtMs: mtimeMs, fingerprint: [size, mtimeMs, ctimeMs].join() };
  };
  return { stats: await mapWorkspacePaths(root, paths, signal, statFile) };
}
async function readFilePrefixes(root, files, signal) {
  const readPrefix = async (filePath, index) => {
    const stats = await fs3.lstat(filePath);
    if (!stats.isFile()) return fs3.readlink(filePath, "buffer");
    const file = await fs3.open(filePath);
    const buffer = Buffer.allocUnsafe(Math.min(stats.size, files[index]?.[1] ?? 0));
    const { bytesRead } = await file.read(buffer).finally(() => file.close());
    return buffer.subarray(0, bytesRead);
  };
  const paths = files.map(([filePath]) => filePath);
  return { filePrefixes: await mapWorkspacePaths(root, paths, signal, readPrefix) };
}
async function findRepositoryRoot(root, directory) {
  const realRoot = await fs3.realpath(root);
  for (let candidate = path4.resolve(realRoot, directory); ; candidate = path4.dirname(candidate)) {
    const hasGitEntry = await fs3.lstat(path4.join(candidate, ".git")).catch(() => null);
    if (hasGitEntry) return { resolvedPath: { path: path4.relative(realRoot, candidate) } };
    if (path4.dirname(candidate) === candidate) return { resolvedPath: { path: null } };
  }
}
async function inspectPath(root, targetPath, maxBytes) {
  const absolutePath = path4.resolve(await fs3.realpath(root), targetPath);
  const stats = await fs3.lstat(absolutePath).catch((error) => error.code === "ENOENT" ? null : Promise.reject(error));
  if (!stats) return { pathContents: null };
  return { pathContents: stats.isFile() && stats.size <= maxBytes ? await fs3.readFile(absolutePath, "utf8") : "" };
}

// js-shim/host/model.ts
import { randomUUID as randomUUID2 } from "node:crypto";
function toHostError(error) {
  const { code, message, providerRetryAfterMs } = error ?? {};
  return {
    code: typeof code === "string" ? code : "UNKNOWN",
    message: String(message ?? error),
    retryAfterMs: providerRetryAfterMs ?? null
  };
}
function toHostMessage(message, { provider, model }) {
  const id = randomUUID2();
  if (message.role === "assistant") {
    const source = { kind: "model", provider, model, ...message.replayState && { replayState: message.replayState } };
    return { id, role: "assistant", content: message.blocks, source };
  }
  const content = [{ type: "text", text: message.text }];
  if (message.role === "user") return { role: "user", content };
  const { callId, isError } = message;
  return { id, role: "tool", toolCallId: callId, isError, content, source: { kind: "tool", callId } };
}
var PROGRESS_INTERVAL_MS = 1e3;
async function callModel(ctx, call, signal, onProgress) {
  const blocks = [];
  const reply = { blocks: [], replayState: null, finishReason: "", error: null, usage: null };
  const stream = requireService(ctx, "llm").stream({
    provider: call.route.provider,
    model: call.route.model,
    system: call.system,
    messages: call.messages.map((message) => toHostMessage(message, call.route)),
    sessionId: call.cacheId,
    signal,
    ...call.maxTokens !== null && { maxTokens: call.maxTokens },
    ...call.tools.length > 0 && { tools: call.tools },
    ...call.route.effort !== void 0 && { reasoningEffort: call.route.effort },
    ...call.temperature !== null && { temperature: call.temperature }
  });
  let lastProgress = { phase: "", timestampMs: 0 };
  for await (const chunk of stream) {
    if (chunk.type === "block-end") {
      blocks[chunk.index] = chunk.block;
    } else if (chunk.type === "usage") {
      const { inputTokens = 0, outputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0 } = chunk.usage;
      reply.usage = {
        input: inputTokens,
        output: outputTokens,
        cacheRead: cacheReadTokens,
        cacheWrite: cacheWriteTokens
      };
    } else if (chunk.type === "finish") {
      reply.finishReason = chunk.reason.kind;
      reply.error = chunk.reason.failure ? toHostError(chunk.reason.failure) : null;
      reply.replayState = chunk.replayState ?? null;
    } else if (chunk.type !== "block-start" && !signal.aborted) {
      const phase = chunk.type === "text-delta" ? "writing" : "thinking";
      if (phase === lastProgress.phase && Date.now() - lastProgress.timestampMs < PROGRESS_INTERVAL_MS) continue;
      lastProgress = { phase, timestampMs: Date.now() };
      onProgress(phase);
    }
  }
  return { model: { ...reply, blocks: blocks.filter(Boolean) } };
}
async function getModelInfo(ctx, route, signal) {
  const { context, reasoning, defaultMaxTokens } = await requireService(ctx, "llm").resolveModelInfo(
    route.provider,
    route.model,
    signal
  );
  return {
    modelInfo: {
      contextWindow: context?.contextWindow ?? null,
      maxOutputTokens: defaultMaxTokens ?? null,
      efforts: reasoning?.efforts.map((effort) => effort.id) ?? []
    }
  };
}
async function listModels(ctx) {
  const llm = requireService(ctx, "llm");
  const modelLists = llm.listProviders().map(async ({ id: provider, name: providerName = provider }) => {
    const models = await llm.listModels(provider).catch(() => []);
    return models.map(({ id: model, name: name2 = model, description = "" }) => ({
      route: { provider, model },
      providerName,
      name: name2,
      description
    }));
  });
  return { models: (await Promise.all(modelLists)).flat() };
}

// js-shim/host/workspace.ts
import { relative } from "node:path";
function getSessionRoot(ctx, session) {
  return getWorkspaceRoot(ctx, session) ?? process.cwd();
}
async function resolveTarget(ctx, root, path5) {
  const fs4 = requireService(ctx, "fs");
  const [rootTarget, target] = await Promise.all([fs4.resolve(root), fs4.resolve(path5, { cwd: root })]);
  const relativePath = fs4.contains(rootTarget, target) ? relative(fs4.processPath(rootTarget), fs4.processPath(target)) : null;
  return { fs: fs4, target, relativePath };
}
async function resolvePath(ctx, root, path5) {
  return { resolvedPath: { path: (await resolveTarget(ctx, root, path5)).relativePath } };
}
async function readFile2(ctx, root, { path: path5, maxBytes }, signal) {
  const { fs: fs4, target, relativePath } = await resolveTarget(ctx, root, path5);
  if (relativePath === null || relative(relativePath, path5) !== "")
    throw new Error("the path no longer leads where it did");
  return { text: new TextDecoder().decode(await fs4.readBytes(target, signal, maxBytes)) };
}
async function findProgram(ctx, name2, signal) {
  const path5 = await requireService(ctx, "subprocess").resolveExecutable(name2, void 0, signal);
  return { program: { path: path5, platform: process.platform } };
}
async function readSuffix(stream, maxBytes) {
  const chunks = [];
  let retainedBytes = 0;
  let totalBytes = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    retainedBytes += chunk.length;
    totalBytes += chunk.length;
    while (chunks[0] && retainedBytes - chunks[0].length >= maxBytes) retainedBytes -= chunks.shift()?.length ?? 0;
  }
  return { output: Buffer.concat(chunks).subarray(-maxBytes), isTruncated: totalBytes > maxBytes };
}
async function runProcess(ctx, root, { argv, env, input, maxBytes }, signal) {
  const stdio = { stdin: input === null ? "ignore" : { data: input }, stdout: "pipe", stderr: { maxBytes: 1024 } };
  const spec = { argv, cwd: root, env: Object.fromEntries(env), stdio, graceMs: 500, signal };
  const child = requireService(ctx, "subprocess").spawn(spec);
  const [{ exitCode }, stdout] = await Promise.all([child.done, readSuffix(child.stdout, maxBytes)]);
  return { processOutput: { exitCode: exitCode ?? 255, ...stdout } };
}

// js-shim/host/session-bridge.ts
var lastSessionKey = 0;
var SessionBridge = class {
  agentConfig = { type: "configureAgent", tools: [], policy: "", needsHooks: false };
  lastLedgerWrite = Promise.resolve();
  #ctx;
  #core;
  /** `undefined` for the bridge that serves the settings card. */
  #agent;
  #sessionKey = ++lastSessionKey;
  #state = "new";
  #lastHookId = 0;
  #pendingHooks = /* @__PURE__ */ new Map();
  #pendingRequests = /* @__PURE__ */ new Map();
  #toolDisposers = [];
  /** Log entries below this sequence number are read individually, to isolate one that the core failed to process. */
  #failedChunkEndSeq = 0;
  #skippedSeqs = /* @__PURE__ */ new Set();
  constructor(ctx, core, agent) {
    this.#ctx = ctx;
    this.#core = core;
    this.#agent = agent;
  }
  refreshAgentSetup() {
    this.sendEvent({ refresh: getAgentSetup(this.#ctx, this.#agent) });
  }
  /** Sends `hook` to the core and resolves to its reply, or to `pass` if the session closes or the core traps. */
  callHook(hook, signal) {
    if (signal?.aborted || this.#state === "closed") return Promise.resolve({ type: "pass" });
    const id = ++this.#lastHookId;
    const cancelHook = () => this.sendEvent({ hookCancelled: id });
    return new Promise((resolve) => {
      this.#pendingHooks.set(id, (reply) => {
        signal?.removeEventListener("abort", cancelHook);
        resolve(reply);
      });
      signal?.addEventListener("abort", cancelHook);
      const status = this.sendEvent({ hook: { id, logLength: this.#agent?.session.seq ?? 0, hook } });
      if (status === "malformed") this.#executeEffect({ type: "reply", id, reply: { type: "pass" } });
    });
  }
  close() {
    if (this.#state === "open") this.sendEvent("close");
    this.reset();
    this.#state = "closed";
    this.#unregisterTools();
  }
  /** Aborts the pending requests and resolves the pending hooks with `pass`. The next event reopens the session. */
  reset() {
    this.#state = "new";
    for (const controller of this.#pendingRequests.values()) controller.abort();
    for (const resolve of this.#pendingHooks.values()) resolve({ type: "pass" });
    this.#pendingRequests.clear();
    this.#pendingHooks.clear();
  }
  sendEvent(event) {
    if (this.#state === "closed") return "accepted";
    if (this.#state === "new") {
      this.#state = "open";
      const openStatus = this.sendEvent(this.#createOpenEvent());
      if (openStatus !== "accepted") {
        this.#state = "new";
        return openStatus;
      }
    }
    const effects = this.#core.handleEvent(this.#sessionKey, event);
    if (effects === void 0) return "trapped";
    if (typeof effects === "string") {
      this.#logWarning(`an event was dropped because the core cannot read it: ${effects}`);
      return "malformed";
    }
    for (const effect of effects) {
      try {
        this.#executeEffect(effect);
      } catch (error) {
        this.#logWarning(error);
      }
    }
    return "accepted";
  }
  #createOpenEvent() {
    const session = this.#agent?.session;
    return {
      open: {
        id: session?.id ?? "",
        workspaceRoot: session ? getSessionRoot(this.#ctx, session) : "",
        isSubagent: session?.header.origin === "subagent",
        inheritedEventCount: session?.inheritedEventCount ?? 0,
        commands: session ? listPastCommands(session) : [],
        agent: getAgentSetup(this.#ctx, this.#agent)
      }
    };
  }
  #logWarning(message) {
    this.#ctx.logger.warn("advisor: %s", message);
  }
  #unregisterTools() {
    for (const dispose of this.#toolDisposers.splice(0)) dispose();
  }
  #executeEffect(effect) {
    const agent = this.#agent;
    switch (effect.type) {
      case "reply": {
        const resolve = this.#pendingHooks.get(effect.id);
        this.#pendingHooks.delete(effect.id);
        if (effect.reply.type === "pass" || effect.reply.type === "enterStep") resolve?.(effect.reply);
        else void this.lastLedgerWrite.then(() => resolve?.(effect.reply));
        return;
      }
      case "sendRequest":
        void this.#handleRequest(effect.id, effect.request);
        return;
      case "abortRequest":
        this.#pendingRequests.get(effect.id)?.abort();
        this.#pendingRequests.delete(effect.id);
        return;
      case "storeLedger":
        if (!agent) return;
        this.lastLedgerWrite = storeLedger(this.#ctx, agent.id, effect.key, effect.record).then(
          () => null,
          (error) => toHostError(error).message
        ).then((errorMessage) => {
          if (this.#state === "open") this.sendEvent({ ledgerStored: errorMessage });
        });
        return;
      case "configureAgent": {
        const hasSameTools = JSON.stringify(effect.tools) === JSON.stringify(this.agentConfig.tools);
        this.agentConfig = effect;
        if (hasSameTools || !agent) return;
        this.#unregisterTools();
        for (const spec of effect.tools) {
          const definition = defineTool(spec, (hook, signal) => this.callHook(hook, signal));
          this.#toolDisposers.push(requireService(agent.ctx, "tools").register(definition));
        }
        return;
      }
      case "disarmGoal":
        if (agent) this.#ctx.get("goals")?.disarm(agent);
        return;
      case "wakeAgent":
        return agent?.steer(createNoticeMessage(effect.notice));
      case "cancelTurn":
        return agent?.cancel({ kind: "hook", reason: "the user skipped a send-back" }, { keepInbox: true });
      case "logWarning":
        return this.#logWarning(effect.message);
    }
  }
  /**
   * Executes `request` and sends its outcome to the core. A log chunk that the core rejects is retried entry by entry.
   */
  async #handleRequest(id, request) {
    const controller = new AbortController();
    this.#pendingRequests.set(id, controller);
    const outcome = await this.#executeRequest(request, controller.signal).catch((error) => ({
      failed: toHostError(error)
    }));
    if (controller.signal.aborted) return;
    this.#pendingRequests.delete(id);
    const status = this.sendEvent({ requestCompleted: { id, outcome } });
    if (status === "accepted") return;
    if (request.type === "readLog" && typeof outcome === "object" && "log" in outcome) {
      if (request.from < this.#failedChunkEndSeq) this.#skippedSeqs.add(request.from);
      else this.#failedChunkEndSeq = outcome.log.nextSeq;
      if (status === "malformed") return this.#handleRequest(id, request);
    } else if (status === "malformed") {
      const error = toHostError("the host's answer could not be read");
      this.sendEvent({ requestCompleted: { id, outcome: { failed: error } } });
    }
  }
  async #executeRequest(request, signal) {
    const ctx = this.#ctx;
    const agent = this.#agent;
    switch (request.type) {
      case "readLog": {
        const { from, to } = request;
        if (this.#skippedSeqs.has(from)) return { log: { entries: [], nextSeq: from + 1 } };
        const log = readLog(agent.session, from, from < this.#failedChunkEndSeq ? from + 1 : to);
        if (log.nextSeq < to) await yieldToHost();
        return { log };
      }
      case "readSubagentLog":
        return { log: await readSubagentLog(ctx, request.id) };
      case "readSteps":
        return { steps: request.seqs.map((seq) => readStep(agent.session, seq)) };
      case "loadLedger":
        return { ledger: await loadLedger(ctx, request.sessionId, request.key) };
      case "findParent":
        return { parent: await findParent(ctx, agent.session) };
      case "sleep":
        return sleep(request.ms, "done", { signal });
      case "getModelInfo":
        return getModelInfo(ctx, request.route, signal);
      case "getActivity":
        return { activity: getActivity(ctx, agent) };
      case "listModels":
        return listModels(ctx);
      case "callModel":
        return callModel(ctx, request, signal, (phase) => this.sendEvent({ streamProgress: phase }));
      case "resolvePath":
        return resolvePath(ctx, getSessionRoot(ctx, agent.session), request.path);
      case "readFile":
        return readFile2(ctx, getSessionRoot(ctx, agent.session), request, signal);
      case "inspectPath":
        return inspectPath(getSessionRoot(ctx, agent.session), request.path, request.maxBytes);
      case "listDirectories":
        return listDirectories(getSessionRoot(ctx, agent.session), request.paths, request.maxEntries, signal);
      case "statFiles":
        return statFiles(getSessionRoot(ctx, agent.session), request.paths, signal);
      case "findRepositoryRoot":
        return findRepositoryRoot(getSessionRoot(ctx, agent.session), request.path);
      case "readFilePrefixes":
        return readFilePrefixes(getSessionRoot(ctx, agent.session), request.files, signal);
      case "findProgram":
        return findProgram(ctx, request.name, signal);
      case "runProcess":
        return runProcess(ctx, getSessionRoot(ctx, agent.session), request, signal);
      case "requestApproval": {
        const { tool: toolName, callId, reason } = request;
        const decision = await requireService(ctx, "approval").request({ agent, toolName, callId, reason, signal });
        return { approved: decision === "allowed-once" };
      }
    }
  }
};

// js-shim/host/session-registry.ts
var SessionRegistry = class {
  core;
  /** Handles the hooks that are not associated with a session. */
  sessionlessBridge;
  #ctx;
  #capabilities;
  #bridges = /* @__PURE__ */ new Map();
  /** By session id, the tasks that must complete before the session's next step and before DSH exits. */
  #pendingTasks = /* @__PURE__ */ new Map();
  constructor(ctx, capabilities) {
    this.#ctx = ctx;
    this.#capabilities = capabilities;
    this.core = new Core((error) => {
      ctx.logger.warn("advisor: the core trapped and will be restarted: %s", error);
      for (const bridge of this.#listBridges()) bridge.reset();
    });
    this.sessionlessBridge = new SessionBridge(ctx, this.core);
    ctx.on("agent/created", ({ agent, source }) => {
      this.getOrCreateBridge(agent);
      if (source === "startup" && isFork(agent.session)) this.#trackTask(agent.id, this.#replayParentCommands(agent));
    });
    ctx.on("session/flush", ({ id }) => this.waitForPendingTasks(id));
    ctx.on("agent/disposed", ({ agent }) => {
      const bridge = this.#bridges.get(agent.id);
      this.#bridges.delete(agent.id);
      const closeTask = Promise.resolve(this.waitForPendingTasks(agent.id)).then(() => bridge?.close());
      this.#trackTask(agent.id, closeTask);
    });
    ctx.effect(() => async () => {
      await Promise.all(this.#pendingTasks.values());
      for (const bridge of this.#listBridges()) bridge.close();
      return flushLedgers();
    });
  }
  #listBridges() {
    return [this.sessionlessBridge, ...this.#bridges.values()];
  }
  #trackTask(sessionId, task) {
    const allTasks = Promise.all([this.waitForPendingTasks(sessionId), task]).catch((error) => this.#ctx.logger.warn("advisor: %s", error)).then(() => {
      if (this.#pendingTasks.get(sessionId) === allTasks) this.#pendingTasks.delete(sessionId);
    });
    this.#pendingTasks.set(sessionId, allTasks);
  }
  waitForPendingTasks(sessionId) {
    return this.#pendingTasks.get(sessionId);
  }
  async #replayParentCommands(agent) {
    const parent = await findParent(this.#ctx, agent.session);
    if (!parent) return;
    const commands = await readCommandsAfterFork(this.#ctx, parent.id, agent.session.inheritedEventCount);
    const reply = await this.getOrCreateBridge(agent).callHook({ forked: { commands } });
    if (reply.type !== "runCommands") return;
    for (const line of reply.lines)
      await this.#ctx.get("commands")?.execute(agent, line, [], new AbortController().signal);
  }
  handleTurnEnd({ id: sessionId, header }, turnEnded) {
    const bridge = this.#bridges.get(sessionId);
    if (!bridge || header.origin === "subagent") return;
    if (turnEnded.wasCancelled) bridge.sendEvent("userCancelled");
    const task = bridge.callHook({ turnEnded }).then((reply) => {
      if (reply.type === "print") console.error(reply.text);
    }).then(() => bridge.lastLedgerWrite);
    this.#trackTask(sessionId, task);
  }
  getOrCreateBridge(agent) {
    const existingBridge = this.#bridges.get(agent.id);
    if (existingBridge) return existingBridge;
    const bridge = new SessionBridge(this.#ctx, this.core, agent);
    this.#bridges.set(agent.id, bridge);
    this.#capabilities.checkAgent(agent);
    this.refreshSession(agent.id);
    return bridge;
  }
  /** Returns the bridge of `sessionId` if the core needs that session's hooks. */
  findMonitoredBridge(sessionId) {
    const bridge = this.#bridges.get(sessionId);
    return bridge?.agentConfig.needsHooks ? bridge : void 0;
  }
  /** Returns the bridge of a subagent's nearest monitored ancestor session, at any nesting depth. */
  findMonitoredAncestor({ session: { header } }) {
    if (header.origin !== "subagent") return;
    const parent = listAgents(this.#ctx).find(({ id }) => id === header.parentSession);
    return parent && (this.findMonitoredBridge(parent.id) ?? this.findMonitoredAncestor(parent));
  }
  refreshSession(sessionId) {
    try {
      this.#bridges.get(sessionId)?.refreshAgentSetup();
    } catch (error) {
      this.#ctx.logger.warn("advisor: %s", error);
    }
  }
  /** Returns `undefined` if neither `config` nor the profile has changed. */
  applyConfig(config) {
    const rows = listEnabledRows(this.#ctx);
    const update = this.core.applyConfig({
      config,
      packages: listPackageNames(rows),
      missingCapabilities: this.#capabilities.listMissing(),
      lang: getSelectedLanguage(rows),
      systemLang: getSystemLanguage()
    });
    if (!update) return;
    if (update.warning) {
      this.#ctx.logger.warn("advisor: %s", update.warning);
      console.error(`dsh-advisor-rs: ${update.warning}`);
    }
    for (const sessionId of this.#bridges.keys()) this.refreshSession(sessionId);
    for (const agent of listAgents(this.#ctx)) this.getOrCreateBridge(agent);
    return update;
  }
};

// js-shim/index.ts
var name = "advisor";
var Config = new Schema(schema_default);
function apply(ctx, config) {
  const capabilities = new Capabilities(ctx, () => applyConfig());
  const registry = new SessionRegistry(ctx, capabilities);
  const updateCommands = createCommandUpdater(ctx, registry);
  const applyConfig = () => {
    const configUpdate = registry.applyConfig(config.get());
    if (configUpdate) updateCommands(configUpdate);
  };
  applyConfig();
  ctx.on("loader/volatile-update", applyConfig);
  ctx.on("app-boot/config-reload", applyConfig);
  void Promise.resolve(ctx.get("loader")?.await()).then(
    () => capabilities.checkServices(),
    () => {
    }
  );
  registerHooks(ctx, registry, capabilities);
  registerRemoteService(ctx, registry, () => config.get() ?? null);
}
export {
  Config,
  apply,
  name
};
