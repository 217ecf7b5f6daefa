import { mapSource, type Source } from '../model/source.js';
import { explain } from './explain.js';

/** Explains every snapshot of a source. An RM does not say since when a running app has asked, so that is watched for. */
export function withExplanations(source: Source): Source {
  let seen = new Map<string, { at: string; containers: number | null }>();
  return mapSource(source, (snapshot) => {
    const before = seen;
    const now = snapshot.asOf.apps ?? snapshot.time;
    seen = new Map();
    return explain(snapshot, ({ id, allocated: { containers } }) => {
      const earlier = before.get(id);
      // An app that is being granted containers starts waiting anew.
      const at = earlier && (containers ?? 0) <= (earlier.containers ?? 0) ? earlier.at : now;
      seen.set(id, { at, containers });
      return earlier ? at : null;
    });
  });
}
