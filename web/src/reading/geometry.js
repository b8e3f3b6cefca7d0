// An outline is four [x, y] corners, clockwise from its own top left.

export const distance = ([ax, ay], [bx, by]) => Math.hypot(ax - bx, ay - by);

export const scaled = (corners, factor) => corners.map(([x, y]) => [x * factor, y * factor]);

export function centre(corners) {
  return [0, 1].map((axis) => corners.reduce((sum, at) => sum + at[axis], 0) / corners.length);
}

/** Whether two outlines are of one code. */
export function samePlace(first, second) {
  const [size, other] = [first, second].map((corners) => distance(corners[0], corners[2]));
  return Math.max(distance(centre(first), centre(second)), Math.abs(size - other)) < 0.25 * size;
}

/** Things with `corners`, in rows from the top, each from the left. */
export function inReadingOrder(things) {
  const placed = things.map((thing) => {
    const [x, y] = centre(thing.corners);
    return { thing, x, y, bottom: Math.max(...thing.corners.map((corner) => corner[1])) };
  });
  const rows = [];
  for (const one of placed.sort((a, b) => a.y - b.y)) {
    if (one.y < rows.at(-1)?.[0].bottom) rows.at(-1).push(one);
    else rows.push([one]);
  }
  return rows.flatMap((row) => row.sort((a, b) => a.x - b.x).map(({ thing }) => thing));
}

/** The perspective map from the unit square onto an outline. */
export function fromSquare([[x0, y0], [x1, y1], [x2, y2], [x3, y3]]) {
  const [skewX, skewY] = [x0 - x1 + x2 - x3, y0 - y1 + y2 - y3];
  const determinant = (x1 - x2) * (y3 - y2) - (x3 - x2) * (y1 - y2);
  const g = (skewX * (y3 - y2) - skewY * (x3 - x2)) / determinant;
  const h = (skewY * (x1 - x2) - skewX * (y1 - y2)) / determinant;
  return (u, v) => {
    const depth = g * u + h * v + 1;
    return [
      ((x1 - x0 + g * x1) * u + (x3 - x0 + h * x3) * v + x0) / depth,
      ((y1 - y0 + g * y1) * u + (y3 - y0 + h * y3) * v + y0) / depth,
    ];
  };
}
