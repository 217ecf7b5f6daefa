import type { Plugin } from 'esbuild';

/**
 * Defers packages whose default export is one function until it is first called. The ones that measure text
 * build Unicode tables as they load, which takes longer than a first frame and which plain names never need.
 * terminal-size loads node:child_process.
 */
export function lazyFunctions(packages: readonly string[]): Plugin {
  return {
    name: 'lazy-functions',
    setup(build) {
      build.onResolve(
        { filter: new RegExp(`^(${packages.join('|')})$`) },
        async ({ path, resolveDir, kind, pluginData }) => {
          if (pluginData === 'the real one') return undefined;
          const real = await build.resolve(path, { resolveDir, kind, pluginData: 'the real one' });
          return { path: real.path, namespace: 'lazy' };
        },
      );
      // esbuild evaluates a module that is `require`d when that call is reached.
      build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path }) => ({
        contents: `let real; export default (...args) => (real ??= require(${JSON.stringify(path)}).default)(...args);`,
        resolveDir: '/',
      }));
    },
  };
}
