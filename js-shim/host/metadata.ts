// Locates the `AdvisorMetadata` of a tool result in the host's log. The client imports this module too.

import type { JsonValue } from '../generated/protocol.ts'
import type { ResultData } from './api.ts'

/** The error name of a gate's denial. The error's `reason` contains the metadata as JSON. */
export const DENIAL_ERROR_NAME = 'AdvisorGate'

export function getAdvisorMetadata({ meta, error }: ResultData): JsonValue {
  return error?.name === DENIAL_ERROR_NAME && error.reason ? JSON.parse(error.reason) : (meta?.advisor ?? null)
}
