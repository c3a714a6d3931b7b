/** A ground with a grid of meters, which fades into the background. */

import {
  CanvasTexture,
  type Color,
  Mesh,
  MeshLambertMaterial,
  PlaneGeometry,
  RepeatWrapping,
  SRGBColorSpace,
} from 'three';

const TEXTURE_SIZE = 128;

function paintTexture(paint: (context: OffscreenCanvasRenderingContext2D) => void): CanvasTexture<OffscreenCanvas> {
  const canvas = new OffscreenCanvas(TEXTURE_SIZE, TEXTURE_SIZE);
  paint(canvas.getContext('2d') as OffscreenCanvasRenderingContext2D);
  return new CanvasTexture(canvas);
}

export class Ground extends Mesh<PlaneGeometry, MeshLambertMaterial> {
  readonly #grid = paintTexture((context) => {
    context.fillStyle = '#fff';
    context.fillRect(0, 0, TEXTURE_SIZE, TEXTURE_SIZE);
    context.fillStyle = '#ccc';
    context.fillRect(1, 1, TEXTURE_SIZE - 2, TEXTURE_SIZE - 2);
  });

  constructor() {
    super(new PlaneGeometry(1, 1).rotateX(-Math.PI / 2), new MeshLambertMaterial({ transparent: true }));
    Object.assign(this.#grid, {
      wrapS: RepeatWrapping,
      wrapT: RepeatWrapping,
      anisotropy: 8,
      colorSpace: SRGBColorSpace,
    });
    this.material.map = this.#grid;
    this.material.alphaMap = paintTexture((context) => {
      const center = TEXTURE_SIZE / 2;
      const gradient = context.createRadialGradient(center, center, 0, center, center, center);
      gradient.addColorStop(0.25, '#fff');
      gradient.addColorStop(0.65, '#444');
      gradient.addColorStop(1, '#000');
      context.fillStyle = gradient;
      context.fillRect(0, 0, TEXTURE_SIZE, TEXTURE_SIZE);
    });
    // Particles read its depth.
    this.renderOrder = -2;
  }

  /** Resizes the ground for a camera at `distance`. */
  fitDistance(distance: number): void {
    const size = 2 * Math.ceil(distance * 0.7);
    this.scale.setScalar(size);
    this.#grid.repeat.setScalar(size);
  }

  /** Keeps the ground just distinct from `background`. */
  matchBackground(background: Color): void {
    this.material.color.setScalar(0.22);
    this.material.emissive.copy(background).multiplyScalar(0.7).addScalar(0.012);
    this.material.emissiveMap = this.#grid;
  }
}
