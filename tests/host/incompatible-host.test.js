// A host without a capability that the plugin requires.

import assert from 'node:assert/strict'
import { test } from 'node:test'
import { assertContains } from '../support/assertions.js'
import { Cli } from '../support/cli.js'
import { callWrite } from '../support/conversation.js'
import { Host, ROUTE } from '../support/host.js'

for (const capability of ['llm.resolveModelInfo', 'tools/pre-execute']) {
  test(`without ${capability}, the turn ends unreviewed, and stderr and doctor report the capability`, async t => {
    let isBroken = true
    const createRows = ({ tempHome }) =>
      isBroken ? [tempHome.createPluginRow('tests/support/break-host.js', { capability })] : []
    const host = new Host({ createRows })
    t.after(() => host.remove())
    await host.install(ROUTE).start()
    await host.callDriver('reloadPlugin', 'advisor')
    const conversation = await host.createConversation()
    await conversation.runTurn('Go.', [callWrite('a.js')])
    assert.deepEqual(await conversation.getTurnEndReasons(), ['completed'])
    assertContains(host.output, 'dsh-advisor-rs: ', `[${capability}]`)

    const cli = new Cli(host.tempHome)
    const report = cli.tryRun(['report', '--check'], { cwd: conversation.directory })
    assert.equal(report.status, 1)
    assertContains(report.output, 'Advisor: not reviewed', capability)
    assert.match(cli.tryRun(['doctor']).output, new RegExp(`FAIL host .*${capability}`))
    isBroken = false
    await host.restart()
    assert.match(cli.tryRun(['doctor']).output, /PASS host/)
  })
}
