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

// js-shim/host/fallback-preset.ts
import fs2 from "node:fs/promises";
import path2 from "node:path";

// js-shim/host/profile.ts
import fs from "node:fs/promises";
import path from "node:path";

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
    function saveSettings(request) {
      const ret = wasm.saveSettings(request);
      if (ret[2]) {
        throw takeFromExternrefTable0(ret[1]);
      }
      return takeFromExternrefTable0(ret[0]);
    }
    exports.saveSettings = saveSettings;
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
async function compileWasm(fileName, createGlue2) {
  const module = await WebAssembly.compile(await readFile(new URL(fileName, import.meta.url)));
  return () => {
    const exports = createGlue2();
    exports.initSync({ module });
    return exports;
  };
}

// js-shim/host/api.ts
function requireService(ctx, name2) {
  const service = ctx.get(name2);
  if (!service) throw new Error(`this profile has no ${name2} service`);
  return service;
}

// js-shim/host/profile.ts
var setupModule;
var readFileOrEmpty = (filePath) => fs.readFile(filePath, "utf8").catch((error) => error.code === "ENOENT" ? "" : Promise.reject(error));
async function writePrivateFile(filePath, text) {
  const { writeFileAtomic } = await import("@deepseek-ai/dsh-atomic-write");
  await writeFileAtomic(await fs.realpath(filePath).catch(() => filePath), text, { mode: 384 });
}
async function editPatchFile(ctx, edit) {
  const hmr = requireService(ctx, "hmr");
  const { dir, patchPath } = requireService(ctx, "profileContext");
  const { withFileLock } = await import("@deepseek-ai/dsh-atomic-write");
  setupModule ??= compileWasm("./setup.wasm", createGlue);
  const instantiate = await setupModule;
  return hmr.runExclusive(
    () => withFileLock(path.join(dir, "package.json"), async () => {
      await hmr.reconcileProfile();
      const originalText = await readFileOrEmpty(patchPath);
      const result = edit(instantiate(), originalText);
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

// js-shim/host/fallback-preset.ts
var FALLBACK_ROW_ID = "advisor-former-preset";
function installFallbackPresetOnUse(rootCtx) {
  rootCtx.inject(["agents", "agentPresets", "loader", "profileContext", "hmr"], (ctx) => {
    const hasFallbackRow = () => [...ctx.loader.entries()].some(({ options }) => options.id === FALLBACK_ROW_ID);
    const isPresetUsed = () => ctx.agents.list().some((agent) => ctx.agentPresets.composedPreset(agent.ctx) === "advisor") || // A configured advisor route implies sessions from before this process started.
    listEnabledRows(ctx).some(
      (row) => getRowConfig(row)?.selectedDefault === "advisor" || row.id === "advisor" && getRowConfig(row)?.provider
    );
    let isModuleCopied = false;
    const installFallback = async () => {
      await ctx.loader.await();
      const needsInstall = hasFallbackRow() ? !isModuleCopied : isPresetUsed();
      if (!needsInstall) return;
      const source = await fs2.readFile(new URL("./former-preset.js", import.meta.url), "utf8");
      const modulePath = path2.join(ctx.profileContext.dir, `${FALLBACK_ROW_ID}.mjs`);
      if (await readFileOrEmpty(modulePath) !== source) await writePrivateFile(modulePath, source);
      isModuleCopied = true;
      if (!hasFallbackRow()) await editPatchFile(ctx, (editor, text) => ({ text: editor.addFallbackPresetRow(text) }));
    };
    let queue = Promise.resolve();
    const scheduleInstall = () => ctx.hmr.executing.exit(() => {
      queue = queue.then(installFallback).catch((error) => ctx.logger.warn("advisor: %s", error));
    });
    ctx.on("agent/created", scheduleInstall);
    ctx.on("session/event", (_, { type }) => {
      if (type === "agent-preset/selected") scheduleInstall();
    });
    ctx.on("app-boot/config-reload", scheduleInstall);
    scheduleInstall();
  });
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

// js-shim/preset.ts
var name = "advisor-preset";
function apply(ctx) {
  registerPreset(ctx, { en: preset, zh: preset2 }, { isFallback: false });
  installFallbackPresetOnUse(ctx);
}
export {
  apply,
  name
};
