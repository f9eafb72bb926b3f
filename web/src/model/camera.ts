import { button, h } from '../ui/dom.js';
import { messageOf } from '../ui/errors.js';

/** Shows the camera until a picture is taken, and gives that as a file. */
export class Camera {
  readonly button = button('Use the camera', () => this.start(), { hidden: !navigator.mediaDevices });
  private readonly video = h('video', { playsinline: true, 'aria-label': 'The camera' });
  readonly element = h(
    'div',
    { class: 'stack camera', hidden: true },
    this.video,
    h(
      'div',
      { class: 'toolbar' },
      button('Take the picture', () => this.take(), { class: 'primary' }),
      button('Close', () => this.stop()),
    ),
  );
  /** Whoever leaves the view has no way to turn the camera off. */
  private readonly leaving = new MutationObserver(() => this.video.isConnected || this.stop());

  constructor(
    private readonly onPicture: (file: File) => void,
    private readonly onProblem: (message: string) => void,
  ) {}

  stop(): void {
    for (const track of (this.video.srcObject as MediaStream | null)?.getTracks() ?? []) track.stop();
    this.video.srcObject = null;
    this.element.hidden = true;
    this.button.disabled = false;
    this.leaving.disconnect();
  }

  private async start(): Promise<void> {
    this.button.disabled = true;
    try {
      this.video.srcObject = await navigator.mediaDevices.getUserMedia({ video: true });
      this.video.muted = true;
      await this.video.play();
      this.element.hidden = false;
      this.leaving.observe(document.body, { childList: true, subtree: true });
      if (!this.video.isConnected) this.stop();
    } catch (error) {
      this.stop();
      this.onProblem(`The camera could not be opened: ${messageOf(error)}.`);
    }
  }

  private take(): void {
    const canvas = h('canvas', { width: this.video.videoWidth, height: this.video.videoHeight });
    canvas.getContext('2d')?.drawImage(this.video, 0, 0);
    this.stop();
    canvas.toBlob((blob) => blob && this.onPicture(new File([blob], 'camera.png', { type: blob.type })));
  }
}
