"""Teaching a small network from a large one's logits."""

from torch import Tensor
from torch.nn import functional

TEMPERATURE = 4.0
LABEL_SHARE = 0.3


def distillation_loss(student: Tensor, teacher: Tensor, labels: Tensor) -> Tensor:
    """`0.3 CE + 0.7 T² KL` at T = 4, from logits of shape (batch, classes) and class numbers."""
    student, teacher = student.float(), teacher.detach().float()
    softened = [functional.log_softmax(logits / TEMPERATURE, 1) for logits in (student, teacher)]
    divergence = functional.kl_div(softened[0], softened[1], reduction="batchmean", log_target=True)
    # Softening shrinks the gradient by T², which the factor gives back.
    imitation = TEMPERATURE**2 * divergence
    return LABEL_SHARE * functional.cross_entropy(student, labels) + (1 - LABEL_SHARE) * imitation
