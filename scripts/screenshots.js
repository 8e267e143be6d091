// Captures the README's screenshots, on the real DSH with a scripted provider.
// With an output directory as its argument, it writes every UI state there instead, in light, dark and Chinese
// variants.

import fs from 'node:fs'
import path from 'node:path'
import { handleDemoRequest, TASK } from './demo/play.js'
import { ROOT_DIRECTORY } from './lib/run.js'
import { installPackages } from './lib/setup.js'

installPackages()
const { launchBrowser, Page } = await import('../tests/support/browser.js')
const { Host, ROUTE } = await import('../tests/support/host.js')
const { callBash, callTool, replyInSequence, neverResolve } = await import('../tests/support/conversation.js')

const [outputDirectory] = process.argv.slice(2)
const VARIANTS = { light: {}, dark: { colorScheme: 'dark' }, chinese: { lang: 'zh' } }
const README_SCREENSHOTS = ['session', 'panel', 'settings']

const LONG_ADVICE = `**Verdict: revise**

1. **Days are dropped silently.** \`toSeconds("1d")\` gives \`NaN\`, because \`SECONDS\` has no \`d\` (§6). The tests in §7 never try one.
2. **Fractions split in two.** \`"1.5h"\` matches only \`5h\`:

   | Input | Now | Expected |
   |---|---|---|
   | \`1.5h\` | 18000 | 5400 |

**Way out:** match the whole text, and throw on anything else.

\`\`\`js
if (!/^(\\d+(\\.\\d+)?[smh])+$/.test(text)) throw new RangeError(\`not a duration: \${text}\`)
\`\`\`

Risks:
- Callers that pass \`""\` now get an error`

/** Captures the UI states that the demo task does not reach. */
async function captureRemainingStates(ui, host, captureScreenshot) {
  const conversation = host.expectConversation(
    replyInSequence(
      'Verdict: proceed\nRisks:\n- The plan does not say **which version** is released\n- `CHANGELOG.md` is not mentioned',
      'Verdict: revise\nYou asked for a release, not for rewriting `main`. A forced push would drop the commits of others. Use a plain `git push`.',
      neverResolve,
    ),
  )
  host.fallbackConversation = conversation
  conversation.steps = [
    callTool('exit_plan_mode', { plan: '# Release it\n\nTag the commit and push.' }),
    callBash('git push -f'),
    callBash('git push -f'),
    'Released.',
  ]
  await host.callDriver('setUserResponses', { isInteractive: true })
  await ui.sendMessage('/plan Release it.')
  await ui.page.locator('[data-plan-review-key]').locator('[data-advisor]').waitFor()
  await captureScreenshot('plan')
  await ui.getHostButton('approve').click()
  await ui.getHostButton('allow').waitFor()
  await captureScreenshot('approval')
  await ui.getHostButton('allow').click()
  await ui.waitForChipState('reviewing')
  await ui.getComponent('chip').click()
  await captureScreenshot('running')
  await ui.page.setViewportSize({ width: 400, height: 720 })
  await captureScreenshot('narrow')
}

async function captureVariant(browser, host, variant) {
  fs.cpSync(path.join(ROOT_DIRECTORY, 'scripts/demo/project'), host.tempHome.webWorkspace, { recursive: true })
  await host.install(ROUTE).start()
  host.fallbackConversation = { handleRequest: handleDemoRequest }
  const ui = await Page.open(browser, host, { viewport: { width: 1100, height: 760 }, ...VARIANTS[variant] })
  const captureScreenshot = async name => {
    await ui.page.mouse.move(0, 0)
    await ui.page.waitForTimeout(400)
    const file = outputDirectory
      ? path.join(outputDirectory, `${variant}-${name}.png`)
      : path.join(ROOT_DIRECTORY, 'docs', `${name}.png`)
    if (outputDirectory || README_SCREENSHOTS.includes(name))
      await ui.page.screenshot({ path: file, animations: 'disabled' })
  }
  await ui.selectAdvisorMode()
  if (outputDirectory) await ui.sendMessage('/advisor status').then(() => captureScreenshot('empty'))
  await ui.sendMessage(TASK)
  await ui.getComponent('turn').waitFor()
  await captureScreenshot('session')
  host.fallbackConversation = { handleRequest: () => LONG_ADVICE }
  await ui.sendMessage('/advisor-manual Which inputs still go wrong?')
  await ui.waitForChipState('revise')
  await captureScreenshot('manual')
  await ui.getComponent('chip').click()
  await captureScreenshot('panel')
  await ui.getButton(ui.labels.setPrice).click()
  await captureScreenshot('prices')
  await ui.page.keyboard.press('Escape')
  await ui.openSettings()
  await captureScreenshot('settings')
  await ui.openGroup('privacy')
  await ui.selectMenuItem(ui.getSettingRow('privacy.toolPolicies').getByRole('button'), /^bash$/)
  await ui.getSettingRow('privacy.extraPatterns').getByRole('textbox').fill('(')
  await ui.page.keyboard.press('Tab')
  await ui.getSettingRow('privacy.extraPatterns').getByRole('alert').scrollIntoViewIfNeeded()
  await captureScreenshot('privacy')
  await ui.page.reload()
  if (outputDirectory) await captureRemainingStates(ui, host, captureScreenshot)
}

const browser = await launchBrowser()
for (const variant of outputDirectory ? Object.keys(VARIANTS) : ['light']) {
  const host = new Host({ profile: 'web', env: outputDirectory && { DSH_PERMISSION_MODE: 'workspace-write' } })
  await captureVariant(browser, host, variant).finally(() => host.remove())
}
await browser.close()
