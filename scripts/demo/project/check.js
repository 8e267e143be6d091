import assert from 'node:assert/strict'
import { toSeconds } from './duration.js'

assert.equal(toSeconds('1m30s'), 90)
assert.equal(toSeconds('2h'), 7200)
console.log('2 passed')
