// Bounces a ray among spheres.
#include "cuda.h"

struct Vector {
  float x, y, z;
};
struct Sphere {
  Vector centre;
  float radius;
};

DEVICE Vector operator-(Vector a, Vector b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
DEVICE Vector operator*(Vector a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
DEVICE float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DEVICE Vector unit(Vector a) { return a * __nv_rsqrtf(dot(a, a)); }

DEVICE float distanceTo(Sphere sphere, Vector from, Vector direction) {
  const Vector offset = sphere.centre - from;
  const float along = dot(offset, direction), spare = sphere.radius * sphere.radius - dot(offset, offset) + along * along;
  return spare < 0 ? -1 : along - __builtin_sqrtf(spare);
}

KERNEL trace(const Sphere* spheres, int count, float* brightness, int width) {
  Vector from{}, direction = unit({float(globalIndex() % width) / width, float(globalIndex() / width) / width, 1});
  float light = 1;
  for (int bounce = 0; bounce < 8; ++bounce, light *= 0.7f) {
    int nearest = -1;
    float least = 1e30f;
    for (int i = 0; i < count; ++i)
      if (const float distance = distanceTo(spheres[i], from, direction); distance > 1e-3f && distance < least)
        nearest = i, least = distance;
    if (nearest < 0) break;
    from = from - direction * -least;
    const Vector normal = unit(from - spheres[nearest].centre);
    direction = direction - normal * (2 * dot(direction, normal));
  }
  brightness[globalIndex()] = light * direction.y;
}
