/* Messages do not overtake: on one communicator, from one rank to another and with one tag, the
 * n-th send goes to the n-th receive that was posted. A wildcard receive joins its channel when it
 * ends and its status is known, at the place that its posting gives it. */
#include "analysis/trace/operations.h"

struct channel {
    struct pending_key key;
    struct operation_queue sends, receives;
    struct mailbox *blocked_in;
    TAILQ_ENTRY(channel) blocked;
};

static bool is_wildcard(const struct operation *operation)
{
    return operation->kind != TRACE_SEND && (operation->peer < 0 || operation->tag < 0);
}

static struct operation_queue *queue_of(struct matcher *matcher, const struct operation *operation)
{
    if (!operation->channel)
        return &matcher->mailboxes[operation->process].wildcards;
    return operation->kind == TRACE_SEND ? &operation->channel->sends
                                         : &operation->channel->receives;
}

static struct channel *channel_for(struct matcher *matcher, const struct operation *operation)
{
    int32_t own = matcher->trace->processes.items[operation->process].rank;
    struct pending_key key = {key_pair(operation->communicator->communicator, operation->tag),
                              operation->kind == TRACE_SEND ? key_pair(own, operation->peer)
                                                            : key_pair(operation->peer, own)};
    struct channel *channel = pending_find(&matcher->channels, key);
    if (!channel) {
        channel = allocate(1, sizeof *channel);
        channel->key = key;
        TAILQ_INIT(&channel->sends);
        TAILQ_INIT(&channel->receives);
        pending_add(&matcher->channels, key, channel);
    }
    return channel;
}

static void enqueue(struct matcher *matcher, struct operation *operation)
{
    operation->channel = is_wildcard(operation) ? NULL : channel_for(matcher, operation);
    struct operation_queue *queue = queue_of(matcher, operation);
    struct operation *before = TAILQ_LAST(queue, operation_queue);
    while (before && before->posting > operation->posting)
        before = TAILQ_PREV(before, operation_queue, queue);
    if (before)
        TAILQ_INSERT_AFTER(queue, before, operation, queue);
    else
        TAILQ_INSERT_HEAD(queue, operation, queue);
}

static void dequeue(struct matcher *matcher, struct operation *operation)
{
    TAILQ_REMOVE(queue_of(matcher, operation), operation, queue);
    operation->channel = NULL;
}

/* Whether a receive that was posted earlier may have taken the channel's next message. */
static bool is_blocked(const struct mailbox *mailbox, const struct operation *receive)
{
    for (const struct operation *wildcard = TAILQ_FIRST(&mailbox->wildcards);
         wildcard && wildcard->posting < receive->posting; wildcard = TAILQ_NEXT(wildcard, queue))
        if (wildcard->communicator == receive->communicator &&
            (wildcard->peer < 0 || wildcard->peer == receive->peer) &&
            (wildcard->tag < 0 || wildcard->tag == receive->tag))
            return true;
    return false;
}

static void set_blocked(struct channel *channel, struct mailbox *mailbox)
{
    if (channel->blocked_in)
        TAILQ_REMOVE(&channel->blocked_in->blocked, channel, blocked);
    channel->blocked_in = mailbox;
    if (mailbox)
        TAILQ_INSERT_TAIL(&mailbox->blocked, channel, blocked);
}

static void settle_send(struct matcher *matcher, struct operation *send)
{
    operation_blame(matcher, send, WAIT_LATE_RECEIVER, send->receiver);
    operation_free(matcher, send);
}

static void deliver(struct matcher *matcher, struct operation *send, struct operation *receive)
{
    matcher->messages++;
    matcher->out_of_order += operation_start(send) > receive->end + matcher->slack;
    if (matcher->found_arrow && receive->ended_in)
        matcher->found_arrow(matcher->context,
                             &(struct arrow){send->began_in->wait.lane,
                                             receive->ended_in->wait.lane, operation_start(send),
                                             receive->end, true, send->tag, send->bytes});
    dequeue(matcher, send);
    send->receiver = call_hold(receive->began_in);
    if (send->ended)
        settle_send(matcher, send);
}

static void match(struct matcher *matcher, struct operation *send, struct operation *receive)
{
    /* Where old events were dropped, the first receives may be of messages that are not there. */
    bool lost_its_send =
        matcher->trace->complete_from && operation_start(send) > receive->end + matcher->slack;
    if (!lost_its_send) {
        operation_blame(matcher, receive, WAIT_LATE_SENDER, send->began_in);
        if (receive->kind == TRACE_RECEIVE)
            deliver(matcher, send, receive);
    }
    dequeue(matcher, receive);
    operation_free(matcher, receive);
}

/* Frees the channel if that leaves it empty. */
static void drain(struct matcher *matcher, struct channel *channel)
{
    set_blocked(channel, NULL);
    while (!channel->blocked_in) {
        struct operation *send = TAILQ_FIRST(&channel->sends);
        struct operation *receive = TAILQ_FIRST(&channel->receives);
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow TAILQ_REMOVE
        if (!send || !receive || !receive->ended)
            break;
        if (is_blocked(&matcher->mailboxes[receive->process], receive))
            set_blocked(channel, &matcher->mailboxes[receive->process]);
        else
            match(matcher, send, receive);
    }
    if (TAILQ_EMPTY(&channel->sends) && TAILQ_EMPTY(&channel->receives))
        free(pending_take(&matcher->channels, channel->key));
}

static void unblock(struct matcher *matcher, struct mailbox *mailbox)
{
    size_t count = 0;
    for (struct channel *channel = TAILQ_FIRST(&mailbox->blocked); channel;
         channel = TAILQ_NEXT(channel, blocked))
        count++;
    while (count--)
        drain(matcher, TAILQ_FIRST(&mailbox->blocked));
}

void channels_begin(struct matcher *matcher, struct operation *operation)
{
    enqueue(matcher, operation);
}

void channels_cancel(struct matcher *matcher, struct operation *operation)
{
    struct channel *channel = operation->channel;
    struct mailbox *mailbox = &matcher->mailboxes[operation->process];
    if (!operation->receiver)
        dequeue(matcher, operation);
    operation_free(matcher, operation);
    if (channel)
        drain(matcher, channel);
    else
        unblock(matcher, mailbox);
}

/* False if the other end cannot be in the trace. */
static bool can_match(const struct matcher *matcher, const struct operation *operation)
{
    int64_t time = operation->kind == TRACE_SEND ? operation_start(operation) : operation->end;
    return time >= matcher->trace->complete_from &&
           index_map_find(&matcher->traced_ranks, (uint32_t)operation->peer) != NO_INDEX;
}

static void resolve_wildcard(struct matcher *matcher, struct operation *receive,
                             const struct trace_event *status)
{
    dequeue(matcher, receive);
    const struct rank_group *peers = &matcher->trace->groups.items[receive->communicator->peers];
    receive->peer = group_rank_at(peers, status->peer);
    receive->tag = status->tag;
    enqueue(matcher, receive);
}

void channels_end(struct matcher *matcher, struct operation *operation,
                  const struct trace_event *status)
{
    if (operation->receiver) {
        settle_send(matcher, operation);
        return;
    }
    struct mailbox *mailbox = &matcher->mailboxes[operation->process];
    bool was_wildcard = is_wildcard(operation);
    if (was_wildcard && status)
        resolve_wildcard(matcher, operation, status);
    if (operation->channel && can_match(matcher, operation))
        drain(matcher, operation->channel);
    else
        channels_cancel(matcher, operation);
    if (was_wildcard)
        unblock(matcher, mailbox);
}

static void discard(struct matcher *matcher, struct operation_queue *queue)
{
    for (struct operation *operation = TAILQ_FIRST(queue), *next; operation; operation = next) {
        next = TAILQ_NEXT(operation, queue);
        matcher->unmatched++;
        operation_free(matcher, operation);
    }
}

void channels_finish(struct matcher *matcher)
{
    for (struct channel *channel; (channel = pending_take_any(&matcher->channels));) {
        discard(matcher, &channel->sends);
        discard(matcher, &channel->receives);
        free(channel);
    }
}
