// A DSH plugin that intercepts the shim's calls to the core, and corrupts every event that contains a marker string.

export const name = 'test-trap'

const CORRUPT_OUTCOMES_BY_MARKER = {
  // An outcome of the wrong variant violates an invariant of the core, which panics.
  TRIPWIRE: { approved: true },
  // A payload of the wrong type fails deserialization.
  GARBLED: { approved: 'the text GARBLED' },
}

export function apply() {
  const { Instance } = WebAssembly
  WebAssembly.Instance = function (module, imports) {
    const { exports } = new Instance(module, imports)
    if (!exports.core_handleEvent) return { exports }
    function handleEvent(corePointer, sessionKey, nowMs, event) {
      const marker = Object.keys(CORRUPT_OUTCOMES_BY_MARKER).find(text => JSON.stringify(event).includes(text))
      const outcome = CORRUPT_OUTCOMES_BY_MARKER[marker]
      const forwardedEvent = outcome ? { requestCompleted: { ...event.requestCompleted, outcome } } : event
      return exports.core_handleEvent(corePointer, sessionKey, nowMs, forwardedEvent)
    }
    return { exports: { ...exports, core_handleEvent: handleEvent } }
  }
}
