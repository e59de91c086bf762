/* Eigen, on the same arrays. */
#include "side.h"
#include <Eigen/Sparse>

using namespace Eigen;
using Csr = SparseMatrix<double, RowMajor>;

struct State {
    problem p;
    Map<Csr> A;
    Csr result;
};

template <int order> static void multiply(const State &s) {
    Map<Matrix<double, Dynamic, Dynamic, order>> B(s.p.in, s.p.size, s.p.width);
    Map<Matrix<double, Dynamic, Dynamic, order>> C(s.p.out, s.p.size, s.p.width);
    C.noalias() = s.A * B;
}

static void run_once(State &s) {
    Map<VectorXd> x(s.p.in, s.p.size);
    Map<VectorXd> y(s.p.out, s.p.size);
    switch (s.p.operation) {
    case PRODUCT:
        if (s.p.width == 1)
            y.noalias() = s.A * x;
        else
            s.p.row_major ? multiply<RowMajor>(s) : multiply<ColMajor>(s);
        break;
    case TRANSPOSED_PRODUCT: y.noalias() = s.A.transpose() * x; break;
    case SQUARE: s.result = s.A * s.A; break;
    case TRANSPOSE: s.result = s.A.transpose(); break;
    case SOLVE: y = s.A.triangularView<Lower>().solve(x); break;
    case TRANSPOSED_SOLVE: y = s.A.transpose().triangularView<Upper>().solve(x); break;
    default:
        ConjugateGradient<Csr, Lower | Upper> solver(s.A);
        y = solver.setTolerance(CG_TOLERANCE).solve(x);
    }
}

void *prepare(const problem *p) {
    return new State{*p, {p->size, p->size, p->nnz, p->offsets, p->columns, p->values}, {}};
}

void run(void *state, int repeats) {
    while (repeats--)
        run_once(*static_cast<State *>(state));
}

void finish(void *state) {
    State *s = static_cast<State *>(state);
    if (s->result.size())
        Map<VectorXd>(s->p.out, s->p.size) = s->result * Map<VectorXd>(s->p.in, s->p.size);
    delete s;
}
