// `node example/serve.js [PORT]` serves the example to this machine alone.

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".glb": "model/gltf-binary" };

/**
 * The file for a path, from the adapter's folder.
 * @param {string} path
 */
function route(path) {
  if (path === "/") return "example/index.html";
  if (path === "/mannequin.glb") return "../../assets/mannequin.glb";
  if (!/^(\/\w[\w.-]*)+\.js$/.test(path)) return undefined;
  return path.startsWith("/three/") ? `node_modules${path}` : path.slice(1);
}

/**
 * @param {number} port 0 picks a free one.
 * @returns {Promise<{ url: string, close(): void }>}
 */
export function serve(port) {
  const server = createServer(async (request, response) => {
    const file = route((request.url ?? "").split("?")[0]);
    const body = file && (await readFile(new URL(`../${file}`, import.meta.url)).catch(() => undefined));
    if (!file || !body) return response.writeHead(404).end();
    response.writeHead(200, {
      "Content-Type": TYPES[extname(file)],
      // An isolated page gets the fine clock that the benchmark needs.
      "Cross-Origin-Opener-Policy": "same-origin",
      "Cross-Origin-Embedder-Policy": "require-corp",
    });
    response.end(body);
  });
  return new Promise((resolve, reject) => {
    server.on("error", reject).listen(port, "127.0.0.1", () => {
      const address = /** @type {import("node:net").AddressInfo} */ (server.address());
      resolve({ url: `http://127.0.0.1:${address.port}/`, close: () => server.close().closeAllConnections() });
    });
  });
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  try {
    const { url } = await serve(Number(process.argv[2] ?? 7421));
    console.log(`Play at ${url} and run \`fadescope --listen\` beside it.`);
  } catch (error) {
    console.error(`${error}\nFor another port: npm start -- PORT`);
    process.exitCode = 1;
  }
}
