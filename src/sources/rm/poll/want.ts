import type { Need } from '../../../core/model/sources/schedule.js';
import type { Part } from '../../../core/model/sources/source.js';
import type { Call } from '../http/client.js';

export type Watch = Pick<Call<unknown>, 'meter' | 'onReceived'>;

export interface Want extends Need {
  part?: Part;
  /**
   * `rows` are read beside the rest, since a `whole` answer can take many seconds. A `follow-up` rests on the others'
   * answers, so it comes after them, and starts no round of its own.
   */
  kind: 'whole' | 'rows' | 'follow-up';
  /** Resolves to whether the RM answered. Rejects only if the RM as a whole has gone. */
  read(watch: Watch): Promise<boolean>;
}

/** Sends a call to the RM whose readings are being gathered. */
export type Send = <Result>(call: Call<Result>) => Promise<Result>;
