// locale/en.json
var preset = {
  name: "Advisor Mode",
  description: "The default mode, with a stronger model that reviews the work at key moments.",
  formerName: "Default mode (was Advisor Mode)",
  formerDescription: "Lets Advisor Mode sessions go on while the advisor plugin is off or removed."
};

// locale/zh.json
var preset2 = {
  name: "顾问模式",
  description: "在默认模式的基础上，由更强的模型在关键时刻审查工作。",
  formerName: "默认模式（原顾问模式）",
  formerDescription: "顾问插件关闭或移除后，让顾问模式的会话可以继续。"
};

// js-shim/host/rows.ts
function listEnabledRows(ctx) {
  return [...ctx.get("loader")?.entries() ?? []].filter((entry) => !entry.disabled).map((entry) => entry.options);
}
function getRowConfig(row) {
  return Array.isArray(row?.config) ? void 0 : row?.config;
}
function getSelectedLanguage(rows) {
  const preference = getRowConfig(rows.find((row) => row.id === "locale"))?.preference;
  return typeof preference === "string" ? preference : null;
}

// js-shim/host/preset.ts
var sharedState = globalThis[/* @__PURE__ */ Symbol.for("dsh-advisor-rs.preset")] ??= {
  keepers: /* @__PURE__ */ new Set(),
  queue: Promise.resolve()
};
function serializeBasePlugins(ctx) {
  const findPresetRow = (id) => listEnabledRows(ctx).find((row) => row.name === "@deepseek-ai/dsh-agent-preset" && getRowConfig(row)?.id === id);
  const registryRow = listEnabledRows(ctx).find((row) => row.name === "@deepseek-ai/dsh-agent-preset-registry");
  const baseRow = findPresetRow(String(getRowConfig(registryRow)?.default)) ?? findPresetRow("standard");
  return findPresetRow("advisor") ? void 0 : JSON.stringify(getRowConfig(baseRow)?.plugins);
}
async function updateRegistration() {
  const providers = [...sharedState.keepers];
  const provider = providers.find(({ isFormer }) => !isFormer) ?? providers[0];
  const pluginsJson = provider && serializeBasePlugins(provider.ctx);
  if (pluginsJson === sharedState.registered?.plugins && provider === sharedState.registered?.keeper) return;
  await sharedState.registered?.drop();
  sharedState.registered = void 0;
  if (!provider || !pluginsJson) return;
  const { ctx, words: labels } = provider;
  const translateLabel = (key) => {
    const language = getSelectedLanguage(listEnabledRows(ctx));
    return language ? labels[language.startsWith("zh") ? "zh" : "en"][key] : `${labels.en[key]} / ${labels.zh[key]}`;
  };
  const dispose = await ctx.agentPresets.register({
    id: "advisor",
    order: 1.5,
    plugins: JSON.parse(pluginsJson),
    get name() {
      return translateLabel("name");
    },
    get description() {
      return translateLabel("description");
    }
  });
  sharedState.registered = { keeper: provider, plugins: pluginsJson, drop: dispose };
}
function registerPreset(rootCtx, labels, { isFallback }) {
  rootCtx.inject(["agentPresets", "loader"], async (ctx) => {
    const provider = { ctx, words: labels, isFormer: isFallback };
    const scheduleUpdate = () => {
      sharedState.queue = sharedState.queue.then(updateRegistration).catch((error) => ctx.logger.warn("advisor preset: %s", error));
      return sharedState.queue;
    };
    sharedState.keepers.add(provider);
    ctx.on("app-boot/config-reload", scheduleUpdate);
    ctx.effect(() => () => {
      sharedState.keepers.delete(provider);
      return scheduleUpdate();
    });
    await scheduleUpdate();
  });
}

// js-shim/fallback-preset.ts
var name = "advisor-former-preset";
var getFallbackLabels = (texts) => ({ name: texts.formerName, description: texts.formerDescription });
function apply(ctx) {
  registerPreset(ctx, { en: getFallbackLabels(preset), zh: getFallbackLabels(preset2) }, { isFallback: true });
}
export {
  apply,
  name
};
