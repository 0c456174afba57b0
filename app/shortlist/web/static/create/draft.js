// The draft, kept in this browser for each account. Where storage is refused or full, the form
// still works, and only forgets on a refresh.

import { form } from "./fields.js";

const prefix = `shortlist:draft:${form.dataset.requester}:`;

/** For what is small: it is written at once, so a refresh straight after a key loses nothing. */
export const notes = {
  get(name) {
    try {
      return JSON.parse(localStorage.getItem(prefix + name));
    } catch {
      return null;
    }
  },
  set(name, value) {
    try {
      localStorage.setItem(prefix + name, JSON.stringify(value));
    } catch {
      // Storage is refused or full.
    }
  },
};

const database = new Promise((resolve, reject) => {
  const opening = indexedDB.open("shortlist-drafts");
  opening.onupgradeneeded = () => opening.result.createObjectStore("parts");
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});

async function transact(mode, act) {
  try {
    const transaction = (await database).transaction("parts", mode);
    const request = act(transaction.objectStore("parts"));
    transaction.commit();
    return await new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = reject;
    });
  } catch {
    return undefined;
  }
}

/** For items, which can be many megabytes. */
export const shelf = {
  get: (name) => transact("readonly", (parts) => parts.get(prefix + name)),
  set: (name, value) => transact("readwrite", (parts) => parts.put(value, prefix + name)),
};

export async function discardDraft() {
  notes.set("fields", null);
  notes.set("key", null);
  const own = IDBKeyRange.bound(prefix, `${prefix}\uffff`);
  await transact("readwrite", (parts) => parts.delete(own));
}
