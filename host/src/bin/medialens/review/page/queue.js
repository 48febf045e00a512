// Work that runs in the order in which it was asked for, however fast the keys come.

export class Queue {
  #onBusy;
  #onError;
  #last = Promise.resolve();
  #waiting = 0;
  #hasFailed = false;

  /**
   * @param {(isBusy: boolean) => void} onBusy
   * @param {(error: unknown) => void} onError
   */
  constructor(onBusy, onError) {
    this.#onBusy = onBusy;
    this.#onError = onError;
  }

  get isBusy() {
    return this.#waiting > 0;
  }

  /**
   * Work that means the same whatever came before it.
   * @param {() => unknown} work
   */
  add(work) {
    return this.#then(() => {
      this.#hasFailed = false;
      return work();
    });
  }

  /**
   * Work that counts on what is before it, as keys that are typed ahead do. It is dropped if that fails.
   * @param {() => unknown} work
   */
  follow(work) {
    return this.#then(() => this.#hasFailed || work());
  }

  /** @param {() => unknown} work */
  #then(work) {
    this.#waiting += 1;
    this.#onBusy(true);
    this.#last = this.#last.then(async () => {
      try {
        await work();
      } catch (error) {
        this.#hasFailed = true;
        this.#onError(error);
      }
      this.#waiting -= 1;
      this.#hasFailed &&= this.isBusy;
      this.#onBusy(this.isBusy);
    });
    return this.#last;
  }
}
