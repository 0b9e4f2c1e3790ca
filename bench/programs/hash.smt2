; Cryptanalysis by bit-blasting: do two short messages collide under a few rounds of a hash?
(define-sort Word () (_ BitVec 32))
(define-fun round ((h Word) (k Word)) Word
  (let ((x (bvmul (bvxor h k) #x9e3779b1))) (bvxor ((_ rotate_left 13) x) (bvlshr x #x00000007))))
(define-fun hash ((h Word) (k Word)) Word (round (round (round (round h k) k) k) k))

(declare-const a Word)
(declare-const b Word)
(declare-const key Word)
(assert (distinct a b))
(assert (= (hash (hash (hash a key) b) a) (hash (hash (hash b key) a) b)))
(assert (bvult (bvor a b key) #x00000002))
(check-sat)
