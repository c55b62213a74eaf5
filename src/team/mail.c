/* Writing letters. */
#include "team/mail.h"

static void end_letter(struct mail *mail)
{
    static const char padding[8];
    struct buffer *bytes = &mail->bytes;
    if (mail->unsealed && !bytes->failed) {
        struct letter *letter = (struct letter *)(void *)(bytes->data + mail->unsealed) - 1;
        letter->size = (int64_t)(bytes->size - mail->unsealed);
        put(bytes, padding, -bytes->size % sizeof padding);
    }
    mail->unsealed = 0;
}

struct buffer *mail_to(struct mail *mail, int to)
{
    end_letter(mail);
    put(&mail->bytes, &(struct letter){.to = to}, sizeof(struct letter));
    mail->unsealed = mail->bytes.size;
    return &mail->bytes;
}

void mail_seal(struct mail *mail, int from)
{
    end_letter(mail);
    if (mail->bytes.failed)
        return;
    for_each_letter (letter, mail)
        letter->from = from;
}
