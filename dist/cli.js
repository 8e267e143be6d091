#!/usr/bin/env node
var __create = Object.create;
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __getProtoOf = Object.getPrototypeOf;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __commonJS = (cb, mod) => function __require() {
  try {
    return mod || (0, cb[__getOwnPropNames(cb)[0]])((mod = { exports: {} }).exports, mod), mod.exports;
  } catch (e) {
    throw mod = 0, e;
  }
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key) && key !== except)
        __defProp(to, key, { get: () => from[key], enumerable: !(desc = __getOwnPropDesc(from, key)) || desc.enumerable });
  }
  return to;
};
var __toESM = (mod, isNodeMode, target) => (target = mod != null ? __create(__getProtoOf(mod)) : {}, __copyProps(
  // If the importer is in node compatibility mode or this is not an ESM
  // file that has been converted to a CommonJS file using a Babel-
  // compatible transform (i.e. "__esModule" has not been set), then set
  // "default" to the CommonJS "module.exports" for node compatibility.
  isNodeMode || !mod || !mod.__esModule ? __defProp(target, "default", { value: mod, enumerable: true }) : target,
  mod
));

// node_modules/shebang-regex/index.js
var require_shebang_regex = __commonJS({
  "node_modules/shebang-regex/index.js"(exports, module) {
    "use strict";
    module.exports = /^#!(.*)/;
  }
});

// node_modules/shebang-command/index.js
var require_shebang_command = __commonJS({
  "node_modules/shebang-command/index.js"(exports, module) {
    "use strict";
    var shebangRegex = require_shebang_regex();
    module.exports = (string = "") => {
      const match = string.match(shebangRegex);
      if (!match) {
        return null;
      }
      const [path6, argument] = match[0].replace(/#! ?/, "").split(" ");
      const binary = path6.split("/").pop();
      if (binary === "env") {
        return argument;
      }
      return argument ? `${binary} ${argument}` : binary;
    };
  }
});

// js-shim/cli.ts
import os from "node:os";
import path5 from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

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

// js-shim/cli/system.ts
import { randomUUID } from "node:crypto";
import fs4 from "node:fs";
import path4 from "node:path";

// node_modules/cross-spawn/src/index.js
import cp from "child_process";

// node_modules/cross-spawn/src/parse.js
import path2 from "path";

// node_modules/cross-spawn/src/util/command.js
import fs from "fs";
import path from "path";
import url from "url";

// node_modules/path-key/index.js
function pathKey(options = {}) {
  const {
    env = process.env,
    platform = process.platform
  } = options;
  if (platform !== "win32") {
    return "PATH";
  }
  return Object.keys(env).reverse().find((key) => key.toUpperCase() === "PATH") || "Path";
}

// node_modules/cross-spawn/src/util/command.js
var isWin = process.platform === "win32";
var pathSeparatorRegExp = isWin ? /[\\/]/ : /\//;
var defaultPathExt = ".EXE;.CMD;.BAT;.COM";
function isUrl(value) {
  return value != null && typeof value === "object" && typeof value.href === "string" && typeof value.protocol === "string";
}
function getCwd(options) {
  if (isUrl(options.cwd)) {
    return options.cwd.protocol === "file:" ? url.fileURLToPath(options.cwd.href) : null;
  }
  return options.cwd ?? process.cwd();
}
function getSearchDirs(command, cwd, env) {
  if (pathSeparatorRegExp.test(command)) {
    return [""];
  }
  const pathEnv = env[pathKey({ env })] || process.env[pathKey()] || "";
  const pathEntries = pathEnv.split(path.delimiter);
  return isWin ? [cwd, ...pathEntries] : pathEntries;
}
function getPathExt(env) {
  const key = Object.keys(env).find((name) => name.toUpperCase() === "PATHEXT");
  return (key && env[key] || process.env.PATHEXT || defaultPathExt).split(path.delimiter);
}
function getExtensions(command, pathExt, withoutPathExt) {
  if (!isWin || withoutPathExt) {
    return [""];
  }
  return path.basename(command).includes(".") && pathExt[0] !== "" ? ["", ...pathExt] : pathExt;
}
function isExecutable(file, pathExt, withoutPathExt) {
  const stat = fs.statSync(file, { throwIfNoEntry: false });
  if (!stat || !stat.isFile()) {
    return false;
  }
  if (!isWin) {
    try {
      fs.accessSync(file, fs.constants.X_OK);
      return true;
    } catch {
      return false;
    }
  }
  return withoutPathExt || pathExt.some((ext) => ext === "" || file.toLowerCase().endsWith(ext.toLowerCase()));
}
function resolveCommandAttempt(parsed, withoutPathExt) {
  const cwd = getCwd(parsed.options);
  if (cwd == null) {
    return void 0;
  }
  const env = parsed.options.env || process.env;
  const pathExt = getPathExt(env);
  const extensions = getExtensions(parsed.command, pathExt, withoutPathExt);
  for (const dir of getSearchDirs(parsed.command, cwd, env)) {
    const base = path.resolve(cwd, dir.replace(/^"(.*)"$/, "$1"), parsed.command);
    const file = extensions.map((ext) => base + ext).find((candidate) => isExecutable(candidate, pathExt, withoutPathExt));
    if (file) {
      return file;
    }
  }
  return void 0;
}
function resolveCommand(parsed) {
  return resolveCommandAttempt(parsed) || resolveCommandAttempt(parsed, true);
}

// node_modules/cross-spawn/src/util/escape.js
var metaCharsRegExp = /([()\][!^"`<>&|;, *?])/g;
function escapePercent(arg) {
  return arg.replace(/%/g, "%%cd:~,%");
}
function quoteArgument(arg, escapedQuote) {
  let quoted = '"';
  let backslashes = 0;
  for (const char of arg) {
    if (char === "\\") {
      backslashes += 1;
      continue;
    }
    if (char === '"') {
      quoted += "\\".repeat(backslashes * 2) + escapedQuote;
    } else {
      quoted += "\\".repeat(backslashes) + char;
    }
    backslashes = 0;
  }
  return `${quoted}${"\\".repeat(backslashes * 2)}"`;
}
function escapeCommand(arg) {
  return `"${arg}"`;
}
function escapeArgument(arg) {
  arg = `${arg}`;
  arg = quoteArgument(arg, '\\"');
  arg = arg.replace(metaCharsRegExp, "^$1");
  arg = escapePercent(arg);
  return arg;
}
function escapeBatchArgument(arg) {
  arg = `${arg}`;
  arg = quoteArgument(arg, '""');
  arg = escapePercent(arg);
  return arg;
}

// node_modules/cross-spawn/src/util/validate.js
var lineBreakRegExp = /[\r\n]/;
var doubleQuoteRegExp = /"/;
var caretOrPercentRegExp = /[\^%]/;
var trailingDotOrWhitespaceRegExp = /[.\s]$/;
function createInvalidValueError(message) {
  return Object.assign(new TypeError(message), { code: "ERR_INVALID_ARG_VALUE" });
}
function assertValidCommand(command) {
  if (lineBreakRegExp.test(command)) {
    throw createInvalidValueError("The command cannot contain line breaks on Windows");
  }
  if (doubleQuoteRegExp.test(command)) {
    throw createInvalidValueError("The command cannot contain double quotes on Windows, pass its path without quotes");
  }
  if (caretOrPercentRegExp.test(command)) {
    throw createInvalidValueError("The command and the file it resolves to cannot contain ^ or % on Windows");
  }
  if (trailingDotOrWhitespaceRegExp.test(command)) {
    throw createInvalidValueError("The command cannot end with a dot or whitespace on Windows");
  }
}
function assertValidArgument(arg) {
  if (lineBreakRegExp.test(`${arg}`)) {
    throw createInvalidValueError("Arguments cannot contain line breaks when executed through cmd.exe");
  }
}

// node_modules/cross-spawn/src/util/shebang.js
var import_shebang_command = __toESM(require_shebang_command(), 1);
import fs2 from "fs";
function readShebang(command) {
  const size = 150;
  const buffer = Buffer.alloc(size);
  let fd;
  let bytesRead = 0;
  try {
    fd = fs2.openSync(command, "r");
    bytesRead = fs2.readSync(fd, buffer, 0, size, 0);
  } catch (e) {
  } finally {
    if (fd !== void 0) {
      try {
        fs2.closeSync(fd);
      } catch (e) {
      }
    }
  }
  return (0, import_shebang_command.default)(buffer.subarray(0, bytesRead).toString());
}

// node_modules/cross-spawn/src/parse.js
var isWin2 = process.platform === "win32";
var isExecutableRegExp = /\.(?:com|exe)$/i;
var isBatchFileRegExp = /\.(?:bat|cmd)$/i;
function resolveFiles(parsed) {
  parsed.commandFile = resolveCommand(parsed);
  parsed.executableFile = parsed.commandFile;
  const shebang = parsed.commandFile && readShebang(parsed.commandFile);
  if (shebang) {
    parsed.args.unshift(parsed.commandFile);
    parsed.command = shebang;
    parsed.executableFile = resolveCommand(parsed);
  }
}
function isBatchFile(file) {
  return Boolean(file) && isBatchFileRegExp.test(file);
}
function parseNonShell(parsed) {
  if (!isWin2) {
    return parsed;
  }
  assertValidCommand(parsed.command);
  resolveFiles(parsed);
  if (!parsed.commandFile) {
    return parsed;
  }
  [parsed.command, parsed.commandFile, parsed.executableFile].filter(Boolean).forEach((file) => assertValidCommand(file));
  const needsShell = !isExecutableRegExp.test(parsed.executableFile);
  if (parsed.options.forceShell || needsShell) {
    parsed.command = path2.normalize(parsed.command);
    parsed.args.forEach((arg) => assertValidArgument(arg));
    if (isBatchFile(parsed.executableFile)) {
      parsed.command = escapeCommand(parsed.executableFile);
      parsed.args = parsed.args.map((arg) => escapeBatchArgument(arg));
    } else {
      parsed.command = escapeCommand(parsed.command);
      parsed.args = parsed.args.map((arg) => escapeArgument(arg));
    }
    const shellCommand = [parsed.command].concat(parsed.args).join(" ");
    parsed.args = ["/d", "/q", "/e:on", "/v:off", "/s", "/c", `"${shellCommand}"`];
    parsed.command = process.env.comspec || "cmd.exe";
    parsed.options.windowsVerbatimArguments = true;
  }
  return parsed;
}
function parse(command, args, options) {
  if (args && !Array.isArray(args)) {
    options = args;
    args = null;
  }
  args = args ? args.slice(0) : [];
  options = Object.assign({}, options);
  const parsed = {
    command,
    args,
    options,
    commandFile: void 0,
    executableFile: void 0,
    original: {
      command,
      args
    }
  };
  return options.shell ? parsed : parseNonShell(parsed);
}

// node_modules/cross-spawn/src/index.js
function spawnSync(command, args, options) {
  const parsed = parse(command, args, options);
  return cp.spawnSync(parsed.command, parsed.args, parsed.options);
}

// js-shim/cli/sessions.ts
import fs3 from "node:fs";
import path3 from "node:path";

// js-shim/storage-domain.ts
import { createHash } from "node:crypto";
var getLedgerDomain = (sessionId) => `advisor_${createHash("sha256").update(sessionId).digest("hex").slice(0, 24)}`;

// js-shim/cli/sessions.ts
var escapeCharacter = (character) => `~${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
var unescapeName = (name) => name.replace(/~([0-9A-F]{4})/g, (_, hexCode) => String.fromCharCode(parseInt(hexCode, 16)));
function encodeDirectoryName(workingDirectory) {
  const encodedPath = workingDirectory.replace(/[/\\:]+/g, "-").replace(/[^\w.-]/g, escapeCharacter).replace(/^-+/, "");
  return `--${(encodedPath || "root").slice(0, 251)}--`;
}
function findSessions(request) {
  const { dshHome, workingDirectory, sessionId } = request;
  const toStoredSession = (id, modifiedAtMs) => ({
    id,
    modifiedAtMs,
    ledgerPath: path3.join(dshHome, "storages", getLedgerDomain(id), "ledger", "session.json")
  });
  if (sessionId !== null) return [toStoredSession(sessionId, 0)];
  const sessionsDirectory = path3.join(dshHome, "sessions", encodeDirectoryName(workingDirectory));
  const entries = fs3.readdirSync(sessionsDirectory, { withFileTypes: true }).filter((entry) => entry.isDirectory());
  return entries.flatMap(({ name }) => {
    const logNames = fs3.readdirSync(path3.join(sessionsDirectory, name)).filter((fileName) => fileName.includes(".jsonl"));
    const modificationTimes = logNames.map((logName) => fs3.statSync(path3.join(sessionsDirectory, name, logName)).mtimeMs);
    return modificationTimes.length > 0 ? [toStoredSession(unescapeName(name), Math.max(...modificationTimes))] : [];
  });
}

// js-shim/cli/system.ts
var STDIN_FD = 0;
var STDOUT_FD = 1;
var LINE_FEED = 10;
var MAX_PROCESS_OUTPUT_BYTES = 1 << 26;
function writeAtomically(targetPath, writeContents) {
  const temporaryPath = path4.join(path4.dirname(targetPath), `.${randomUUID()}.tmp`);
  fs4.mkdirSync(path4.dirname(targetPath), { recursive: true, mode: 448 });
  try {
    writeContents(temporaryPath);
    fs4.renameSync(temporaryPath, targetPath);
  } finally {
    fs4.rmSync(temporaryPath, { recursive: true, force: true });
  }
}
function readLine() {
  const lineBytes = [];
  const buffer = Buffer.alloc(1);
  while (fs4.readSync(STDIN_FD, buffer) === 1 && buffer[0] !== LINE_FEED) lineBytes.push(...buffer);
  return Buffer.from(lineBytes).toString();
}
function executeRequest(request) {
  switch (request.type) {
    case "checkExists":
      return fs4.existsSync(request.path) ? "success" : "notFound";
    case "readFile":
      if (fs4.statSync(request.path).size > request.maxBytes) {
        return { failure: `larger than ${request.maxBytes >> 20} MB` };
      }
      return { text: new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(fs4.readFileSync(request.path)) };
    case "writeFile": {
      const existingStats = fs4.statSync(request.path, { throwIfNoEntry: false });
      writeAtomically(existingStats ? fs4.realpathSync(request.path) : request.path, (temporaryPath) => {
        fs4.writeFileSync(temporaryPath, request.text, { flush: true, mode: 384 });
        if (existingStats) fs4.chmodSync(temporaryPath, existingStats.mode);
      });
      return "success";
    }
    case "removePath":
      fs4.rmSync(request.path, { recursive: true, force: true });
      return "success";
    case "listDirectory":
      return { entryNames: fs4.readdirSync(request.path) };
    case "copyEntries":
      writeAtomically(request.targetDirectory, (temporaryPath) => {
        const options = { recursive: true, dereference: true };
        for (const name of request.entryNames) {
          fs4.cpSync(path4.join(request.sourceDirectory, name), path4.join(temporaryPath, name), options);
        }
        fs4.rmSync(request.targetDirectory, { recursive: true, force: true });
      });
      return "success";
    case "runProcess": {
      const result = spawnSync(request.program, request.args, {
        env: { ...process.env, DSH_HOME: request.dshHome },
        encoding: "utf8",
        stdio: ["ignore", "pipe", "pipe"],
        maxBuffer: MAX_PROCESS_OUTPUT_BYTES
      });
      if (result.error) throw result.error;
      return { processOutput: { exitCode: result.status ?? 255, stdout: result.stdout, stderr: result.stderr } };
    }
    case "findSessions":
      return { sessions: findSessions(request) };
    case "validateWasm":
      return WebAssembly.validate(fs4.readFileSync(request.path)) ? "success" : "notFound";
    case "printLine":
      console[request.isError ? "error" : "log"](request.text);
      return "success";
    case "readLine":
      fs4.writeSync(STDOUT_FD, `${request.prompt} `);
      return { text: readLine() };
  }
}
function handleRequest(request) {
  try {
    return executeRequest(request);
  } catch (error) {
    const { code, message } = error;
    const isWriteRequest = request.type === "copyEntries" || request.type === "writeFile";
    return code === "ENOENT" && !isWriteRequest ? "notFound" : { failure: message };
  }
}

// js-shim/language.ts
function getSystemLanguage() {
  return process.env.LC_ALL || process.env.LANG || Intl.DateTimeFormat().resolvedOptions().locale;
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

// js-shim/cli.ts
var stringOption = { type: "string" };
var booleanOption = { type: "boolean", default: false };
var resolveOptionalPath = (value) => value === void 0 ? null : path5.resolve(value);
function parseArguments() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      profile: stringOption,
      home: stringOption,
      app: stringOption,
      dsh: stringOption,
      provider: stringOption,
      model: stringOption,
      json: booleanOption,
      check: booleanOption,
      "dry-run": booleanOption,
      yes: { ...booleanOption, short: "y" },
      help: { ...booleanOption, short: "h" }
    }
  });
  const { dsh } = values;
  return {
    positionals,
    inputPath: resolveOptionalPath(positionals[1]),
    profileName: values.profile ?? null,
    dshHome: path5.resolve(values.home || process.env.DSH_HOME || path5.join(os.homedir(), ".dsh")),
    appDirectory: resolveOptionalPath(values.app),
    dshExecutable: dsh && path5.basename(dsh) === dsh ? dsh : resolveOptionalPath(dsh),
    provider: values.provider ?? null,
    model: values.model ?? null,
    assumeYes: values.yes,
    dryRun: values["dry-run"],
    outputJson: values.json,
    checkOutcome: values.check,
    showHelp: values.help,
    workingDirectory: process.cwd(),
    packageDirectory: path5.dirname(path5.dirname(fileURLToPath(import.meta.url))),
    userHome: os.homedir(),
    localAppData: process.env.LOCALAPPDATA || null,
    lang: getSystemLanguage()
  };
}
try {
  const instantiate = await compileWasm("./setup.wasm", createGlue);
  process.exitCode = instantiate().runCli(parseArguments(), { handleRequest });
} catch (error) {
  console.error(`dsh-advisor-rs: ${error.message}`);
  process.exitCode = 2;
}
