// Measures the render latency of the panel and the cards in Chromium.

import fs from 'node:fs'
import { launchBrowser, Page } from '../tests/support/browser.js'
import { callConsult, formatVerdict } from '../tests/support/conversation.js'
import { Host, ON_DEMAND_SETTINGS } from '../tests/support/host.js'
import { withHosts } from './host.js'
import { collectSamples, computeMedian, reportMetric } from './report.js'
import { LONG_ADVICE } from './workload.js'

/**
 * Runs in the page. Returns the milliseconds from clicking `button` to the frame after the one in which `selector`
 * matches.
 */
async function measureClickToPaintMs(button, selector) {
  const startTime = performance.now()
  button.click()
  do await new Promise(requestAnimationFrame)
  while (!document.querySelector(selector))
  await new Promise(resolve => setTimeout(resolve))
  return performance.now() - startTime
}

export async function benchmarkBrowser() {
  const chromium = await launchBrowser()
  for (const reviewCount of [1, 200]) {
    await withHosts(
      [new Host({ profile: 'web' }).install({ ...ON_DEMAND_SETTINGS, budget: { maxPerTurn: 200 } })],
      async host => {
        const ui = await Page.open(chromium, await host.start())
        host.expectConversation(() => formatVerdict('revise', LONG_ADVICE)).steps = Array.from(
          { length: reviewCount },
          (_, index) => callConsult(`Question ${index}?`),
        )
        await ui.selectAdvisorMode()
        await ui.sendMessage('Go.')
        await ui.getComponent('turn').waitFor({ timeout: 300_000 })
        await ui.sendMessage('/advisor-manual What is left?')
        await ui.page.locator('.adv-actions > button').last().waitFor()
        const reportOpenLatency = async (label, button, selector, close) => {
          const samples = await collectSamples(7, async () => {
            await ui.page.waitForTimeout(400)
            return button.evaluate(measureClickToPaintMs, selector).finally(close)
          })
          reportMetric(
            `${label}, ${reviewCount} reviews (first ${Math.round(samples[0])} ms)`,
            computeMedian(samples),
            'ms',
            { target: 100 },
          )
        }
        await reportOpenLatency('the panel opens', ui.getComponent('chip'), '[data-advisor="panel"] li', () =>
          ui.page.keyboard.press('Escape'),
        )
        const dismissButton = ui.page.locator('.adv-actions > button').last()
        const dismissMs = await dismissButton.evaluate(measureClickToPaintMs, '.adv-actions > span:first-child')
        reportMetric(`advice is dismissed, ${reviewCount} reviews`, dismissMs, 'ms', { target: 100 })
        await ui.getButton(ui.hostLabels.settings).click()
        const getSettingsTab = name => ui.page.getByRole('dialog').getByRole('button', { name, exact: true })
        await reportOpenLatency(
          'the settings card opens',
          getSettingsTab(ui.labels.advisor),
          '[data-setting="enabled"]',
          () => getSettingsTab('General').click(),
        )
        await ui.page.close()
      },
    )
  }
  await chromium.close()
  reportMetric('dist/client.js', fs.statSync(new URL('../dist/client.js', import.meta.url)).size / 1e3, 'KB', {
    target: 80,
  })
}
