// What printed formulas and structs are made of.
#pragma once
#include "common/real.cuh"

// Unlike a plain array, it can be copied and returned.
template <class T, int N> struct Array {
    T items[N];
    DEVICE T& operator[](int k) { return items[k]; }
    DEVICE const T& operator[](int k) const { return items[k]; }
};

template <class T> struct Vector {
    T x, y, z;
    template <class U> DEVICE Vector<U> as() const { return {U(x), U(y), U(z)}; }
    DEVICE T operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
    DEVICE Vector operator+(Vector b) const { return {x + b.x, y + b.y, z + b.z}; }
    DEVICE Vector operator-(Vector b) const { return {x - b.x, y - b.y, z - b.z}; }
    DEVICE Vector operator-() const { return {-x, -y, -z}; }
    DEVICE Vector operator*(Vector b) const { return {x * b.x, y * b.y, z * b.z}; }
    DEVICE Vector operator*(T s) const { return {x * s, y * s, z * s}; }
};
template <class T> DEVICE T dot(Vector<T> a, Vector<T> b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
template <class T> DEVICE T squared(Vector<T> a) { return dot(a, a); }

// Within one unit in the last place, at a fraction of the cost of a division.
DEVICE float reciprocal(float x) {
    float y;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(y) : "f"(x));
    return y;
}

DEVICE double reciprocal(double x) {
    double y;
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
    const double error = fma(-x, y, 1.0);  // about 2^-20, and this step cubes it
    return fma(y, fma(error, error, error), y);
}

// Both come from one call, which the compiler makes once where a formula takes both.
DEVICE void sin_cos_pi(float half_turns, float& s, float& c) { sincospif(half_turns, &s, &c); }
DEVICE void sin_cos_pi(double half_turns, double& s, double& c) { sincospi(half_turns, &s, &c); }
template <class T> DEVICE T sin_pi(T x, T s = 0, T c = 0) { return sin_cos_pi(x, s, c), s; }
template <class T> DEVICE T cos_pi(T x, T s = 0, T c = 0) { return sin_cos_pi(x, s, c), c; }
