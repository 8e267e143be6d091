// A page object for the host's web UI in Chromium.

import fs from 'node:fs'
import { after, before } from 'node:test'
import { chromium } from 'playwright-core'
import { installBrowser } from '../../scripts/lib/setup.js'
import { Host } from './host.js'

const HOST_LABELS = {
  en: {
    locale: 'en-US',
    proceed: 'Continue',
    standard: 'Standard mode',
    settings: 'Settings',
    plugins: 'Plugins',
    branch: /Branch/,
    stop: /^Stop/,
    approve: /^Approve/,
    allow: /^Allow once/,
  },
  zh: {
    locale: 'zh-CN',
    proceed: '继续',
    standard: '标准模式',
    settings: '设置',
    plugins: '插件',
    branch: /分支/,
    stop: /^停止/,
    approve: /^(确认|同意|批准)/,
    allow: /^允许/,
  },
}

export async function launchBrowser() {
  const args = [
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
    '--disable-quic',
    '--no-first-run',
  ]
  return chromium.launch({ executablePath: await installBrowser(), args })
}

export class Page {
  errors = []
  /** The URL of every request that the page has made. */
  requests = []

  constructor(lang) {
    this.hostLabels = HOST_LABELS[lang]
    this.labels = JSON.parse(fs.readFileSync(new URL(`../../locale/${lang}.json`, import.meta.url))).ui
  }

  static async open(browser, host, { lang = 'en', isInstalled = true, ...options } = {}) {
    const ui = new Page(lang)
    const page = await browser.newPage({
      locale: ui.hostLabels.locale,
      viewport: { width: 1200, height: 860 },
      ...options,
    })
    ui.page = page
    page.on('pageerror', error => ui.errors.push(error.stack))
    page.on('console', message => {
      const text = `${message.text()} ${message.location().url}`
      if (message.type() === 'error' && /advisor/i.test(text)) ui.errors.push(text)
    })
    page.on('request', request => ui.requests.push(request.url()))
    // The host shows a welcome dialog on the first visit.
    const welcomeButton = page.getByRole('dialog').getByRole('button', { name: ui.hostLabels.proceed, exact: true })
    await page.addLocatorHandler(welcomeButton, () => welcomeButton.click())
    await page.goto(host.url)
    if (isInstalled) await ui.getComponent('chip').waitFor()
    return ui
  }

  getComponent(name) {
    return this.page.locator(`[data-advisor="${name}"]`)
  }

  getButton(name) {
    return this.page.getByRole('button', { name, exact: true })
  }

  waitForChipState(state) {
    return this.page.locator(`[data-advisor="chip"][data-state="${state}"]`).waitFor()
  }

  async selectAdvisorMode() {
    await this.page.getByRole('button', { name: this.hostLabels.standard }).click()
    await this.page.getByRole('menuitem', { name: /Advisor Mode|顾问模式/ }).click()
  }

  async sendMessage(text) {
    await this.page.locator('[data-composer-input]').click()
    await this.page.keyboard.insertText(text)
    await this.page.keyboard.press('Enter')
  }

  /** Opens the plugin menu of `button` and clicks the item `name`. */
  async selectMenuItem(button, name) {
    await button.click()
    await this.page.getByRole('menuitem', { name }).click()
  }

  getHostButton(key) {
    return this.page.getByRole('button', { name: this.hostLabels[key] }).last()
  }

  async openSettings() {
    await this.getButton(this.hostLabels.settings).click()
    await this.page.getByRole('dialog').getByRole('button', { name: this.labels.advisor, exact: true }).click()
    await this.getSettingRow('enabled').waitFor()
  }

  async openGroup(group) {
    await this.getComponent('settings').getByText(this.labels[`group.${group}`], { exact: true }).click()
  }

  getSettingRow(path) {
    return this.page.locator(`[data-setting="${path}"]`)
  }
}

/**
 * Launches one browser for the current test file. Returns a function that opens a page and closes it after the test
 * `t`.
 */
export function useBrowser() {
  let browser
  before(async () => (browser = await launchBrowser()))
  after(() => browser.close())
  return async (t, host, options) => {
    const ui = await Page.open(browser, host, options)
    t.after(() => ui.page.close())
    return ui
  }
}

/**
 * Like `useBrowser`, but the returned function also starts a separate host for the test, and returns `{ host, ui }`.
 */
export function useSession() {
  const openPage = useBrowser()
  return async (t, config, options) => {
    const host = new Host({ profile: 'web', env: options?.env })
    t.after(() => host.remove())
    await host.install(config).start()
    return { host, ui: await openPage(t, host, { lang: options?.lang }) }
  }
}
