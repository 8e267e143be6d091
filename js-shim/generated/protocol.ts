// Generated from the Rust types by `npm run build`.

export type Activity = { planMode: boolean, goalActive: boolean, subagentsRunning: boolean, };
export type Advice = { id: string, trigger: Trigger,
/**
 * The last step included in the review input.
 */
step: StepNumber, route: string, verdict: Verdict, guidance: string, risks: Array<string>, };
export type AdviceAction = "send" | "dismiss" | "skip";
export type AdvisorMetadata = { "advice": Advice } | { "switched": boolean } | "budgetSpent" | { "sent": string } | { "dismissed": string };
export type AgentSetup = { preset: string | null, workingModel: Route | null, };
export type Change = { keys: Array<string>, to: ChangeTarget,
/**
 * The value that was displayed when the user started the edit, for conflict detection.
 */
originalValue: JsonValue, };
export type ChangeTarget = { "value": JsonValue } | { "name": string };
export type ChipState = "off" | "reviewing" | "problem" | "unset" | "ready" | "notReviewed" | "proceed" | "revise" | "stop";
export type CliArguments = { positionals: Array<string>,
/**
 * The second positional argument, resolved as a path.
 */
inputPath: string | null, profileName: string | null, dshHome: string,
/**
 * The installation directory of the desktop app.
 */
appDirectory: string | null,
/**
 * A path, or a program name to look up in `PATH`.
 */
dshExecutable: string | null, provider: string | null, model: string | null, assumeYes: boolean, dryRun: boolean, outputJson: boolean,
/**
 * `--check`: the exit code of `report` reflects the outcome of the last turn.
 */
checkOutcome: boolean, showHelp: boolean, workingDirectory: string,
/**
 * The root of the npm package that contains this command.
 */
packageDirectory: string, userHome: string,
/**
 * `%LOCALAPPDATA%`, which is set on Windows.
 */
localAppData: string | null, lang: string, };
export type CommandSpec = { name: string, description: string, hint: string, };
export type ConfigUpdate = { commands: Array<CommandSpec>,
/**
 * Whether a legacy plugin is loaded, which must register its command names first.
 */
defersRegistration: boolean, warning: string | null, };
export type Delivery = "direct" | "waiting" | "delivered" | "repeat" | "dropped";
export type DirectoryEntry = { name: string, isDirectory: boolean, };
export type EditError = { message: string,
/**
 * Whether the setting was modified concurrently.
 */
isConflict: boolean, };
export type Effect = { "type": "configureAgent", tools: Array<ToolSpec>, policy: string, needsHooks: boolean, } | { "type": "reply", id: number, reply: Reply, } | { "type": "sendRequest", id: number, request: Request, } | { "type": "abortRequest", id: number, } | { "type": "storeLedger", key: string, record: string, } | { "type": "disarmGoal" } | { "type": "wakeAgent", notice: Notice, } | { "type": "cancelTurn" } | { "type": "logWarning", message: string, };
export type Event = { "open": { id: string, workspaceRoot: string, isSubagent: boolean, inheritedEventCount: LogSeq, commands: Array<PastCommand>, agent: AgentSetup, } } | { "refresh": AgentSetup } | { "hook": { id: number, logLength: LogSeq, hook: Hook, } } | { "hookCancelled": number } | { "requestCompleted": { id: number, outcome: Outcome, } } | { "streamProgress": StreamPhase } | { "ledgerStored": string | null } | "userMessageQueued" | "userCancelled" | "close";
export type Field = {
/**
 * The dot-separated key path.
 */
path: string, kind: FieldKind, default: JsonValue, choices: Array<string>, min: number | null, max: number | null, };
export type FieldKind = "switch" | "number" | "text" | "longText" | "choice" | "choices" | "lines" | "routes" | "choiceMap" | "prices";
export type FileStat = { size: number,
/**
 * An opaque value that changes with every write to the file.
 */
fingerprint: string,
/**
 * The modification time, in milliseconds since the Unix epoch.
 */
modifiedAtMs: number, isSymlink: boolean, };
export type GateOutcome = "passed" | "denied" | "repeated" | "allowed" | "refused";
export type HistoryView = { reviews: Array<ReviewView>, turns: Array<TurnView>,
/**
 * The formatted token count, cache hit rate and cost.
 */
usageSummary: string | null,
/**
 * A route that has consumed tokens and has no configured price.
 */
unpricedRoute: string | null, remainingReviewCount: number, remainingCost: number | null, };
export type Hook = { "beforeStep": { sourceKinds: Array<string>, } } | { "beforeToolCall": { call: ToolCall, isNested: boolean, } } | { "beforeSubagentToolCall": { call: ToolCall, workingDirectory: string, } } | "turnStopping" | { "turnEnded": { turn: TurnNumber, wasCancelled: boolean, } } | { "forked": { commands: Array<PastCommand>, } } | { "applyAction": { adviceId: string, action: AdviceAction, } } | { "listModels": { workingModel: Route | null, } } | { "executeTool": { call: ToolCall, isNested: boolean, } } | { "executeCommand": { id: string, name: string, input: string, } } | { "watchView": { knownRevision: number | null, lang: string, } } | { "testConnection": { route: Route, lang: string, } };
export type HostConfig = { config: JsonValue,
/**
 * The package name of every enabled row, including the rows nested in presets.
 */
packages: Array<string>,
/**
 * The services, methods and events that the plugin requires and the host lacks.
 */
missingCapabilities: Array<string>,
/**
 * The language that the user selected in the host.
 */
lang: string | null, systemLang: string, };
export type HostError = { code: string, message: string, retryAfterMs: number | null, };
export type InterceptedCall = { id: string,
/**
 * The tool name and the command or path, redacted.
 */
words: string, fate: GateOutcome, };
export type Issue = { keys: Array<string>,
/**
 * `keys` joined with dots, or `config` if `keys` is empty.
 */
path: string, message: string, suggestion: Suggestion | null, };
export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;
export type ListedModel = { route: Route, providerName: string, name: string, description: string, };
export type LogEntry = { "turnStart": TurnNumber } | { "turnEnd": boolean } | { "system": { isReset: boolean, sections: Array<SystemSection>, } } | { "tools": Array<string> } | { "goal": string } | { "directoryChanged": { directory: string, isRemote: boolean, } } | { "subagent": string } | { "message": { source: string, text: string, attachments: Array<string>, metadata: JsonValue, } } | { "assistant": { text: string, calls: Array<ToolCall>, } } | { "result": ToolResult } | { "nestedCall": [ToolCall, ToolResult] };
export type LogSeq = number;
export type LoggedStep = { turn: TurnNumber, step: number, call: ToolCall | null, };
export type ModelCall = { route: Route, system: RedactedText, tools: Array<ToolSpec>, messages: Array<ModelMessage>,
/**
 * If `None`, the model's default output limit applies.
 */
maxTokens: number | null, temperature: number | null,
/**
 * Sent as the session id, for providers that key their prompt cache on it.
 */
cacheId: string, };
export type ModelChoice = { route: Route, providerName: string, name: string,
/**
 * Whether the host describes the model as stronger and it has the same provider as the working model.
 */
isStronger: boolean, isWorkingModel: boolean, };
export type ModelMessage = { "role": "user", text: RedactedText, } | { "role": "assistant", blocks: Array<JsonValue>, replayState: JsonValue, } | { "role": "tool", callId: string, text: RedactedText, isError: boolean, };
export type ModelReply = {
/**
 * The host's content blocks, unmodified.
 */
blocks: Array<JsonValue>, replayState: JsonValue,
/**
 * Empty if the stream ended without the host's `finish` chunk.
 */
finishReason: string, error: HostError | null, usage: Usage | null, };
export type Notice = { text: string, summary: string, metadata: AdvisorMetadata, };
export type Outcome = { "log": { entries: Array<[LogSeq, LogEntry]>, nextSeq: LogSeq, } } | { "ledger": JsonValue } | { "parent": ParentSession | null } | { "modelInfo": { contextWindow: number | null, maxOutputTokens: number | null, efforts: Array<string>, } } | { "models": Array<ListedModel> } | { "steps": Array<LoggedStep | null> } | { "model": ModelReply } | { "resolvedPath": { path: string | null, } } | { "text": string } | { "pathContents": string | null } | { "directories": Array<Array<DirectoryEntry> | null> } | { "stats": Array<FileStat | null> } | { "filePrefixes": (Uint8Array | null)[] } | { "program": { path: string, platform: string, } } | { "processOutput": { exitCode: number, output: Uint8Array, isTruncated: boolean, } } | { "approved": boolean } | { "activity": Activity } | "done" | { "failed": HostError };
export type ParentSession = { id: string, turn: TurnNumber, };
export type PastCommand = { input: string, output: string, };
export type RedactedText = string;
export type Reply = { "type": "pass" } | { "type": "enterStep", notices: Array<Notice>, excludedSourceKinds: Array<string>, } | { "type": "endTurn" } | { "type": "deny", reason: string, metadata: AdvisorMetadata | null, } | { "type": "sendBack", notice: Notice, } | { "type": "toolResult", text: string, metadata: AdvisorMetadata | null, } | { "type": "toolError", message: string, } | { "type": "commandResult", isSuccess: boolean, text: string, } | { "type": "runCommands", lines: Array<string>, } | { "type": "print", text: string, } | { "type": "view", view: View, } | { "type": "models", choices: Array<ModelChoice>, };
export type Request = { "type": "readLog", from: LogSeq, to: LogSeq, } | { "type": "readSubagentLog", id: string, } | { "type": "readSteps", seqs: Array<LogSeq>, } | { "type": "loadLedger", sessionId: string, key: string, } | { "type": "findParent" } | { "type": "sleep", ms: number, } | { "type": "getModelInfo", route: Route, } | { "type": "listModels" } | { "type": "getActivity" } | { "type": "callModel" } & ModelCall | { "type": "resolvePath", path: string, } | { "type": "findRepositoryRoot", path: string, } | { "type": "readFile", path: string, maxBytes: number, } | { "type": "inspectPath", path: string, maxBytes: number, } | { "type": "listDirectories", paths: Array<string>, maxEntries: number, } | { "type": "statFiles", paths: Array<string>, } | { "type": "readFilePrefixes", files: Array<[string, number]>, } | { "type": "findProgram", name: string, } | { "type": "runProcess", argv: Array<string>, env: Array<[string, string]>, input: string | null, maxBytes: number, } | { "type": "requestApproval", tool: string, callId: string, reason: string, };
export type ReviewOrigin = {
/**
 * The question from the user or the working model, redacted.
 */
question: string,
/**
 * The host's ID of the slash command that requested the review.
 */
command: string,
/**
 * The length of the log when the review was requested.
 */
seq: LogSeq,
/**
 * Whether no turn was running, so that the review input included the final answer.
 */
isAfterTurn: boolean, held: InterceptedCall | null, };
export type ReviewView = {
/**
 * Its text is Markdown, in which each cited step is a link to `advisor-step/N`.
 */
advice: Advice,
/**
 * A plain-text prefix of the advice or of the failure message.
 */
summary: string, turn: TurnNumber, timestampMs: number, waitMs: number, origin: ReviewOrigin, stepReferences: Array<StepReference>, failure: string | null, delivery: Delivery, isTruncated: boolean, userDecision: UserDecision | null,
/**
 * Whether the user can send the advice to the working model or dismiss it.
 */
canSendOrDismiss: boolean,
/**
 * Whether the user can skip the rework that the review requested.
 */
canSkip: boolean, };
export type Route = { provider: string, model: string, effort?: string, };
export type RunningReviewView = { trigger: Trigger, origin: ReviewOrigin, elapsedMs: number, statusText: string, };
export type SaveRequest = {
/**
 * The contents of the profile's patch file.
 */
text: string,
/**
 * The active config, in which the host has evaluated all `!!js` values.
 */
activeConfig: JsonValue,
/**
 * Each edit is a list of changes that is applied atomically.
 */
edits: Array<Array<Change>>, lang: string, };
export type SaveResponse = {
/**
 * The new contents of the patch file.
 */
text: string,
/**
 * For each edit, the reason why it was not applied to `text`, if any.
 */
editErrors: Array<EditError | null>, };
export type StepNumber = number;
export type StepReference = {
/**
 * The N of §N.
 */
number: StepNumber,
/**
 * `turn` and `step` use the host's numbering.
 */
turn: TurnNumber, step: number,
/**
 * `call_id` and `call` are empty if the step is an answer without a tool call.
 */
callId: string, call: string, };
export type StoredSession = { id: string,
/**
 * The modification time of the session log, in milliseconds since the Unix epoch.
 */
modifiedAtMs: number,
/**
 * The path of the session's ledger. The file may not exist.
 */
ledgerPath: string, };
export type StreamPhase = "thinking" | "writing";
export type Suggestion = { "name": string } | { "value": string };
export type SystemRequest = { "type": "checkExists", path: string, } | { "type": "readFile", path: string, maxBytes: number, } | { "type": "writeFile", path: string, text: string, } | { "type": "removePath", path: string, } | { "type": "listDirectory", path: string, } | { "type": "copyEntries", sourceDirectory: string, entryNames: Array<string>, targetDirectory: string, } | { "type": "runProcess", program: string, args: Array<string>, dshHome: string, } | { "type": "findSessions", dshHome: string, workingDirectory: string, sessionId: string | null, } | { "type": "validateWasm", path: string, } | { "type": "printLine", text: string, isError: boolean, } | { "type": "readLine", prompt: string, };
export type SystemResponse = "success" | "notFound" | { "text": string } | { "entryNames": Array<string> } | { "sessions": Array<StoredSession> } | { "processOutput": { exitCode: number, stdout: string, stderr: string, } } | { "failure": string };
export type SystemSection = { name: string, order: number,
/**
 * Empty if the section was removed.
 */
text: string, };
export type TestGap = "tests-never-run" | "edited-after-tests" | "tests-failed" | "tests-unknown";
export type ToolCall = { id: string, name: string,
/**
 * The arguments as JSON text.
 */
arguments: string, };
export type ToolResult = { id: string, text: string, attachments: Array<string>, isError: boolean,
/**
 * The working directory of a shell command.
 */
cwd: string | null,
/**
 * `path`, `created` and `hunks` come from the result metadata of the host's file tools.
 */
path: string | null, created: boolean | null, hunks: Array<[string, string]>,
/**
 * The files for which the host reports a diff, which existed before the call.
 */
diffPaths: Array<string>,
/**
 * Whether one of the plugin's gates denied the call.
 */
wasDenied: boolean,
/**
 * The `AdvisorMetadata` of a plugin tool's result or of a gate's denial, and otherwise `null`.
 */
metadata: JsonValue, };
export type ToolSpec = { name: string, description: string, parameters: JsonValue, };
export type Trigger = "tool" | "manual" | "patrol" | "loop" | "plan" | "completion" | "harm" | "push";
export type TurnNumber = number;
export type TurnView = { turn: TurnNumber,
/**
 * If `None`, `unreviewed_reason` explains why the final answer was not reviewed.
 */
verdict: Verdict | null, unreviewedReason: string | null,
/**
 * A sentence that lists the changed files whose content the final review did not include.
 */
namedOnlyFiles: string | null,
/**
 * The advice id of the turn's final review.
 */
finalReviewId: string | null,
/**
 * The advice id of the unresolved objection.
 */
openObjectionId: string | null,
/**
 * The time for which the working model was blocked on the advisor.
 */
waitMs: number, tokenCount: number, cost: number | null, gap: TestGap | null, };
export type Usage = { input: number, cacheRead: number, cacheWrite: number, output: number, };
export type UserDecision = "sent" | "dismissed" | "skipped";
export type ValidatedConfig = { value: JsonValue, issues: Array<Issue>, };
export type Verdict = "note" | "proceed" | "revise" | "stop";
export type View = { revision: number, isEnabled: boolean,
/**
 * The advisor route that the user selected, if any.
 */
route: Route | null,
/**
 * Whether further updates are expected, because a review is running or a turn's end is not recorded yet.
 */
isBusy: boolean, workingModel: Route | null, state: ChipState,
/**
 * The reason why reviews cannot run, or why the last review failed.
 */
errorMessage: string | null, warnings: Array<string>,
/**
 * The running review, followed by the queued reviews.
 */
running: Array<RunningReviewView>,
/**
 * `None` if it is unchanged since the browser's known revision.
 */
history: HistoryView | null, };
